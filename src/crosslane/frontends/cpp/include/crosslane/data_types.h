// Real and complex element types, which both vendors number alike.
#pragma once

#define __XL_DATA_TYPES(v)                                                                                             \
    v##_R_32F, v##_R_64F, v##_R_16F, v##_R_8I, v##_C_32F, v##_C_64F, v##_C_16F, v##_C_8I, v##_R_8U, v##_C_8U,          \
    v##_R_32I, v##_C_32I, v##_R_32U, v##_C_32U, v##_R_16BF, v##_C_16BF, v##_R_4I, v##_C_4I, v##_R_4U, v##_C_4U,        \
    v##_R_16I, v##_C_16I, v##_R_16U, v##_C_16U, v##_R_64I, v##_C_64I, v##_R_64U, v##_C_64U, v##_R_8F_E4M3,             \
    v##_R_8F_E5M2
