// Ends one vendor's declarations, so that the other's may follow.

#undef __XL_API
#undef __XL_MAKE
#undef __XL_ATTRIBUTE
#undef __XL_TAG
#undef __XL_HIP_ERROR
#undef __XL_MORE_ATTRIBUTES
#undef __XL_MORE_PROPERTIES

#pragma pop_macro("value")
#pragma pop_macro("result")
