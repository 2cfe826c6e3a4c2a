// What the compiler knows about an own kernel's parameters. jit/signature.cpp reads it.
#pragma once

namespace gpusweep_device {

template <class... Types>
struct type_list {};

template <class Function>
struct parameters_of;
template <class... Types>
struct parameters_of<void (*)(Types...)> {
  typedef type_list<Types...> list;
  enum { count = sizeof...(Types) };
};

// `void` beyond the end.
template <class List, int Position>
struct type_at {
  typedef void type;
};
template <class First, class... Rest, int Position>
struct type_at<type_list<First, Rest...>, Position> : type_at<type_list<Rest...>, Position - 1> {};
template <class First, class... Rest>
struct type_at<type_list<First, Rest...>, 0> {
  typedef First type;
};

template <class Function, int Position>
struct parameter : type_at<typename parameters_of<Function>::list, Position> {};

// The flags are 1 for a whole number, 2 for a real one, 4 for a pointer, and 8 for const. For a
// pointer, all else is about what it points to.
template <int Flags, unsigned long Bytes>
struct trait_values {
  enum { flags = Flags, bytes = Bytes };
};

template <class Type>
struct traits : trait_values<0, sizeof(Type)> {};
template <>
struct traits<void> : trait_values<0, 0> {};
template <class Type>
struct traits<const Type> : trait_values<traits<Type>::flags | 8, traits<Type>::bytes> {};
template <class Type>
struct traits<volatile Type> : traits<Type> {};
template <class Type>
struct traits<const volatile Type> : traits<const Type> {};
template <class Type>
struct traits<Type*> : trait_values<traits<Type>::flags | 4, traits<Type>::bytes> {};
template <class Type>
struct traits<Type* __restrict__> : traits<Type*> {};

#define GPUSWEEP_NUMBER(Type, Flags) \
  template <>                        \
  struct traits<Type> : trait_values<Flags, sizeof(Type)> {}
GPUSWEEP_NUMBER(bool, 1);
GPUSWEEP_NUMBER(char, 1);
GPUSWEEP_NUMBER(signed char, 1);
GPUSWEEP_NUMBER(unsigned char, 1);
GPUSWEEP_NUMBER(short, 1);
GPUSWEEP_NUMBER(unsigned short, 1);
GPUSWEEP_NUMBER(int, 1);
GPUSWEEP_NUMBER(unsigned, 1);
GPUSWEEP_NUMBER(long, 1);
GPUSWEEP_NUMBER(unsigned long, 1);
GPUSWEEP_NUMBER(long long, 1);
GPUSWEEP_NUMBER(unsigned long long, 1);
GPUSWEEP_NUMBER(float, 2);
GPUSWEEP_NUMBER(double, 2);
#undef GPUSWEEP_NUMBER

// Three bytes for each parameter.
template <class Function, int Position>
struct encoded {
  typedef traits<typename parameter<Function, Position>::type> known;
  enum { flags = known::flags, low = known::bytes % 256, high = known::bytes / 256 % 256 };
};

}  // namespace gpusweep_device
