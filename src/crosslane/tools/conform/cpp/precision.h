// For sources that are compiled once for each precision.
#pragma once

#ifdef SINGLE
typedef float T;
#define REAL float
#define F(name) name##f
#else
typedef double T;
#define REAL double
#define F(name) name
#endif
