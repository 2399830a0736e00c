#ifndef __NVRTC_H__
#define __NVRTC_H__

typedef struct _nvrtcProgram *nvrtcProgram;
typedef enum { NVRTC_SUCCESS } nvrtcResult;

__XL_ABSENT("NVRTC", const char *, nvrtcGetErrorString);

#endif
