// What comes with AMD's hip_runtime.h and Clang's wrapper for it. It is read only for a source that fails without.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <tuple>
#include <vector>
