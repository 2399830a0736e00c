#ifndef CURAND_H_
#define CURAND_H_

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct curandGenerator_st *curandGenerator_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

typedef enum curandStatus {
    CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH = 100, CURAND_STATUS_NOT_INITIALIZED,
    CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED, CURAND_STATUS_LAUNCH_FAILURE = 201,
    CURAND_STATUS_PREEXISTING_FAILURE, CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ARCH_MISMATCH,
    CURAND_STATUS_INTERNAL_ERROR = 999,
} curandStatus_t;
typedef enum curandRngType {
    CURAND_RNG_PSEUDO_DEFAULT = __XL_PICK_FOR_CUDA(100, 400), CURAND_RNG_PSEUDO_XORWOW,
    CURAND_RNG_PSEUDO_MRG32K3A = __XL_PICK_FOR_CUDA(121, 402),
    CURAND_RNG_PSEUDO_MTGP32 = __XL_PICK_FOR_CUDA(141, 403), CURAND_RNG_PSEUDO_MT19937,
    CURAND_RNG_PSEUDO_PHILOX4_32_10 = __XL_PICK_FOR_CUDA(161, 405),
    CURAND_RNG_QUASI_DEFAULT = __XL_PICK_FOR_CUDA(200, 500), CURAND_RNG_QUASI_SOBOL32,
    CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, CURAND_RNG_QUASI_SOBOL64, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64,
} curandRngType_t;

// Nothing can seed a state, so what it holds does not matter.
#define __XL_IT(name) typedef struct curandState##name { uint64_t __bits[6]; } curandState##name, curandState##name##_t;
__XL_IT(XORWOW) __XL_IT(MRG32k3a) __XL_IT(Mtgp32) __XL_IT(Philox4_32_10)
__XL_IT(Sobol32) __XL_IT(Sobol64) __XL_IT(ScrambledSobol32) __XL_IT(ScrambledSobol64)
#undef __XL_IT
typedef curandStateXORWOW curandState, curandState_t;

#define __XL_IT(name) __XL_ABSENT("cuRAND", curandStatus_t, curand##name);
__XL_IT(CreateGenerator) __XL_IT(CreateGeneratorHost) __XL_IT(DestroyGenerator) __XL_IT(SetStream)
__XL_IT(SetPseudoRandomGeneratorSeed) __XL_IT(SetGeneratorOffset) __XL_IT(SetQuasiRandomGeneratorDimensions)
__XL_IT(Generate) __XL_IT(GenerateUniform) __XL_IT(GenerateUniformDouble) __XL_IT(GenerateNormal)
__XL_IT(GenerateNormalDouble) __XL_IT(GenerateLogNormal) __XL_IT(GeneratePoisson)
#undef __XL_IT

#ifdef __XL_KERNEL_LANGUAGE
__XL_ABSENT("cuRAND", void, curand_init);
__XL_ABSENT("cuRAND", unsigned, curand);
__XL_ABSENT("cuRAND", float, curand_uniform);
__XL_ABSENT("cuRAND", double, curand_uniform_double);
__XL_ABSENT("cuRAND", float, curand_normal);
__XL_ABSENT("cuRAND", double, curand_normal_double);
#endif

#endif
