// Tells the library that a file was built with `--default-stream per-thread`.

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#if !defined(__XL_PER_THREAD) && (defined(__XL_HOST_PASS) || !defined(__XL_KERNEL_LANGUAGE))
#define __XL_PER_THREAD
__attribute__((__weak__, __used__, __visibility__("default"))) char __xl_per_thread_default_stream = 1;
#endif
#endif
