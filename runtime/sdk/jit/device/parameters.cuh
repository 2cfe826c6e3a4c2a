// What the compiler knows about an own kernel's parameters. jit/signature.cpp reads it.
#pragma once

struct CUstream_st;
#if __CUDACC_VER_MAJOR__ >= 9
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct __nv_fp8x2_e4m3;
struct __nv_fp8x2_e5m2;
struct __nv_fp8x4_e4m3;
struct __nv_fp8x4_e5m2;
#endif

#define GPUSWEEP_QUOTED(...) #__VA_ARGS__
#define GPUSWEEP_TEXT_OF(...) GPUSWEEP_QUOTED(__VA_ARGS__)

// Of a field in a struct at address 0. NVRTC has no offsetof, and takes a cast for no constant.
#ifdef __CUDACC_RTC__
#define GPUSWEEP_OFFSET_OF(...) unsigned(__INTADDR__(&__VA_ARGS__))
#else
#define GPUSWEEP_OFFSET_OF(...) unsigned((unsigned long)&__VA_ARGS__)
#endif

namespace gpusweep_device {

__host__ __device__ constexpr bool same_text(const char* a, const char* b) {
  return *a == *b && (*a == 0 || same_text(a + 1, b + 1));
}

template <class... Types>
struct type_list {
  enum { count = sizeof...(Types) };
};

template <class Function>
struct parameters_of;
template <class Result, class... Types>
struct parameters_of<Result (*)(Types...)> : type_list<Types...> {
  typedef type_list<Types...> list;
};
#ifdef __cpp_noexcept_function_type
template <class Result, class... Types>
struct parameters_of<Result (*)(Types...) noexcept> : parameters_of<Result (*)(Types...)> {};
#endif

template <class Type>
struct unreferenced {
  typedef Type type;
};
template <class Type>
struct unreferenced<Type&> : unreferenced<Type> {};
template <class Type>
struct unreferenced<Type&&> : unreferenced<Type> {};

// `char` beyond the end, which the number of parameters then shows.
template <class List, int Position>
struct type_at {
  typedef char type;
};
template <class First, class... Rest, int Position>
struct type_at<type_list<First, Rest...>, Position> : type_at<type_list<Rest...>, Position - 1> {};
template <class First, class... Rest>
struct type_at<type_list<First, Rest...>, 0> : unreferenced<First> {};

template <class Function, int Position>
struct parameter : type_at<typename parameters_of<Function>::list, Position> {};

// The code is a letter: i, u and f as in NumPy, ? for bool, b for bfloat16, 4 and 5 for the bits of
// an 8-bit real's exponent, and s for a stream.
template <char Code, int Lanes>
struct numbers {
  enum { code = Code, lanes = Lanes };
};

template <class Type>
struct kind_of : numbers<0, 0> {};

#define GPUSWEEP_KIND(Type, Code, Lanes) \
  template <>                            \
  struct kind_of<Type> : numbers<Code, Lanes> {}
#define GPUSWEEP_KINDS(Type, Vector, Code) \
  GPUSWEEP_KIND(Type, Code, 1);            \
  GPUSWEEP_KIND(Vector##2, Code, 2);       \
  GPUSWEEP_KIND(Vector##3, Code, 3);       \
  GPUSWEEP_KIND(Vector##4, Code, 4)
GPUSWEEP_KIND(CUstream_st, 's', 0);
GPUSWEEP_KIND(bool, '?', 1);
GPUSWEEP_KIND(char, 'i', 1);
GPUSWEEP_KIND(dim3, 'u', 3);
GPUSWEEP_KINDS(signed char, char, 'i');
GPUSWEEP_KINDS(unsigned char, uchar, 'u');
GPUSWEEP_KINDS(short, short, 'i');
GPUSWEEP_KINDS(unsigned short, ushort, 'u');
GPUSWEEP_KINDS(int, int, 'i');
GPUSWEEP_KINDS(unsigned, uint, 'u');
GPUSWEEP_KINDS(float, float, 'f');
GPUSWEEP_KIND(long, 'i', 1);
GPUSWEEP_KIND(unsigned long, 'u', 1);
GPUSWEEP_KIND(long long, 'i', 1);
GPUSWEEP_KIND(unsigned long long, 'u', 1);
GPUSWEEP_KIND(double, 'f', 1);
GPUSWEEP_KIND(double2, 'f', 2);
GPUSWEEP_KIND(double3, 'f', 3);
#if __CUDACC_VER_MAJOR__ >= 9
GPUSWEEP_KIND(__half, 'f', 1);
GPUSWEEP_KIND(__half2, 'f', 2);
GPUSWEEP_KIND(__nv_bfloat16, 'b', 1);
GPUSWEEP_KIND(__nv_bfloat162, 'b', 2);
GPUSWEEP_KIND(__nv_fp8_e4m3, '4', 1);
GPUSWEEP_KIND(__nv_fp8_e5m2, '5', 1);
GPUSWEEP_KIND(__nv_fp8x2_e4m3, '4', 2);
GPUSWEEP_KIND(__nv_fp8x2_e5m2, '5', 2);
GPUSWEEP_KIND(__nv_fp8x4_e4m3, '4', 4);
GPUSWEEP_KIND(__nv_fp8x4_e5m2, '5', 4);
#endif
#undef GPUSWEEP_KINDS
#undef GPUSWEEP_KIND

// 0 for void, and for a struct that is only declared.
template <class Type, class = char>
struct size_of {
  enum { bytes = 0 };
};
template <class Type>
struct size_of<Type, decltype(char(sizeof(Type)))> {
  enum { bytes = sizeof(Type) };
};
template <>
struct size_of<void> {
  enum { bytes = 0 };
};

template <class Type>
struct unqualified {
  typedef Type type;
  enum { is_const = 0 };
};
template <class Type>
struct unqualified<const Type> : unqualified<Type> {
  enum { is_const = 1 };
};
template <class Type>
struct unqualified<volatile Type> : unqualified<Type> {};
template <class Type>
struct unqualified<const volatile Type> : unqualified<const Type> {};

template <class Type>
struct flattened {
  typedef Type type;
  enum { items = 1, is_array = 0 };
};
template <class Type, decltype(sizeof(0)) Length>
struct flattened<Type[Length]> : flattened<Type> {
  enum { items = Length * flattened<Type>::items, is_array = 1 };
};

template <class Type, class Whole>
struct pointee {
  typedef Whole type;
  enum { is_pointer = 0 };
};
template <class Type, class Whole>
struct pointee<Type*, Whole> {
  typedef typename flattened<Type>::type type;
  enum { is_pointer = 1 };
};
template <class Type, class Whole>
struct pointee<Type* __restrict__, Whole> : pointee<Type*, Whole> {};

template <class Declared>
struct traits {
  typedef flattened<typename unreferenced<Declared>::type> array;
  typedef pointee<typename unqualified<typename array::type>::type, typename array::type> pointer;
  typedef unqualified<typename pointer::type> qualified;
  typedef typename qualified::type item;
  enum {
    flags = int(pointer::is_pointer) + 2 * int(array::is_array) + 4 * int(qualified::is_const),
    code = kind_of<item>::code,
    lanes = kind_of<item>::lanes,
    bytes = size_of<item>::bytes,
    items = array::items
  };
};

}  // namespace gpusweep_device
