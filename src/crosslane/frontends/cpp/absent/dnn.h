#ifndef CUDNN_H_
#define CUDNN_H_
#define CUDNN_MAJOR 9
#define CUDNN_MINOR 0
#define CUDNN_PATCHLEVEL 0
#define CUDNN_VERSION 90000

typedef struct cudnnContext *cudnnHandle_t;
typedef struct cudnnTensorStruct *cudnnTensorDescriptor_t;
typedef struct cudnnFilterStruct *cudnnFilterDescriptor_t;
typedef struct cudnnConvolutionStruct *cudnnConvolutionDescriptor_t;

typedef enum { CUDNN_STATUS_SUCCESS } cudnnStatus_t;
typedef enum { CUDNN_DATA_FLOAT, CUDNN_DATA_DOUBLE, CUDNN_DATA_HALF, CUDNN_DATA_BFLOAT16 = 9 } cudnnDataType_t;

__XL_ABSENT("cuDNN", const char *, cudnnGetErrorString);
__XL_ABSENT("cuDNN", cudnnStatus_t, cudnnCreate);
__XL_ABSENT("cuDNN", cudnnStatus_t, cudnnDestroy);

#endif
