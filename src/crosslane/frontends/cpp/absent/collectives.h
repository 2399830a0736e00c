#ifndef NCCL_H_
#define NCCL_H_

typedef struct ncclComm *ncclComm_t;
typedef struct { char internal[128]; } ncclUniqueId;

typedef enum { ncclSuccess } ncclResult_t;
typedef enum { ncclHalf = 6, ncclFloat, ncclDouble, ncclBfloat16 } ncclDataType_t;

__XL_ABSENT("NCCL", const char *, ncclGetErrorString);

#endif
