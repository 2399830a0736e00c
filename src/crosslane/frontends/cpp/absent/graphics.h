// The runtime's header has the calls.
#if __has_include(<GL/gl.h>)
#include <GL/gl.h>
#endif
