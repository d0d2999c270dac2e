// What Lua 5.4's operators and math library mean, for source that is translated from Lua functions.
// That source has already raised whatever Lua would: no divisor here is 0, and no operand is nil.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/common/pow.hpp>
#include <gpuprim/common/user.hpp>

namespace gpuprim {

// The parameter `error` of a function that can raise.
struct LuaErrors {
  const char *messages; // on the host
  Reporter report;

  GP_INLINE LuaErrors get() const { return *this; }
  GP_INLINE void operator()(u32 message, i64 value = 0, i64 limit = 0) const {
    log_async_error(report.log, report.site, GP_LUA_ERROR + message, value, limit, messages);
  }
};

} // namespace gpuprim

namespace gp_user::lua {

using gpuprim::convert;

enum Kind : u32 {
  nil = 1,
  no = 2,
  yes = 4,
  integer = 8,
  real = 16,
  string = 32, // known by a number, and only ever compared
  table = 64,  // its fields are variables of their own
  other = 128,
};

// A variable whose type depends on the path taken. All others have plain types.
struct Value {
  Kind kind;
  i64 integer;
  f64 real;

  Value() = default;
  GP_INLINE Value(Kind kind, i64 number = 0) : kind(kind), integer(number), real(0) {}
  GP_INLINE Value(bool truth) : Value(truth ? yes : no) {}
  GP_INLINE Value(f64 number) : kind(lua::real), integer(0), real(number) {}
  template <class Whole> GP_INLINE Value(Whole number) : Value(lua::integer, number) {}

  GP_INLINE bool is(u32 kinds) const { return (kind & kinds) != 0; }
  GP_INLINE f64 to_float() const { return is(lua::integer) ? f64(integer) : real; }
};

// In memory any byte but 0 is true.
GP_INLINE bool truth(const bool &item) { return gpuprim::load_item<gpuprim::usual_caching>(&item); }

GP_INLINE bool are_integers(Value a, Value b) { return a.is(integer) && b.is(integer); }

GP_INLINE bool has_integer(f64 x) {
  return x >= -0x1p63 && x < 0x1p63 && GP_BUILTIN(floor)(x) == x;
}
GP_INLINE bool has_integer(Value x) { return x.is(integer) || has_integer(x.real); }
GP_INLINE i64 to_integer(Value x) { return x.is(integer) ? x.integer : i64(x.real); }
GP_INLINE Value integer_or_nil(Value x) {
  return x.is(integer | real) && has_integer(x) ? Value(to_integer(x)) : Value(nil);
}

GP_INLINE i64 add(i64 a, i64 b) { return i64(u64(a) + u64(b)); }
GP_INLINE i64 subtract(i64 a, i64 b) { return i64(u64(a) - u64(b)); }
GP_INLINE i64 multiply(i64 a, i64 b) { return i64(u64(a) * u64(b)); }
GP_INLINE i64 negate(i64 x) { return subtract(0, x); }
GP_INLINE i64 abs(i64 x) { return x < 0 ? negate(x) : x; }
GP_INLINE i64 fmod(i64 a, i64 b) { return b == -1 ? 0 : a % b; }

GP_INLINE i64 floor_divide(i64 a, i64 b) {
  if (b == -1) return negate(a);
  const i64 quotient = a / b;
  return quotient - ((a ^ b) < 0 && quotient * b != a);
}

GP_INLINE i64 modulo(i64 a, i64 b) {
  const i64 rest = fmod(a, b);
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

GP_INLINE i64 shift_left(i64 x, i64 by) {
  return by <= -64 || by >= 64 ? 0 : i64(by < 0 ? u64(x) >> -by : u64(x) << by);
}
GP_INLINE i64 shift_right(i64 x, i64 by) { return shift_left(x, negate(by)); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GP_MATH(name)                                                                              \
  template <class... T> GP_INLINE f64 float_##name(T... x) { return GP_BUILTIN(name)(x...); }
// clang-format off
GP_MATH(sqrt) GP_MATH(exp) GP_MATH(log) GP_MATH(log2) GP_MATH(log10) GP_MATH(fabs)
GP_MATH(sin) GP_MATH(cos) GP_MATH(tan) GP_MATH(asin) GP_MATH(acos) GP_MATH(atan2)
GP_MATH(sinh) GP_MATH(cosh) GP_MATH(tanh) GP_MATH(floor) GP_MATH(ceil) GP_MATH(trunc)
#undef GP_MATH

GP_INLINE f64 float_negate(f64 x) { return -x; }
// clang-format on
GP_INLINE f64 float_abs(f64 x) { return float_fabs(x); }
// This and general_power are long. Inlined in an unrolled loop, they would take seconds to compile.
GP_OUTLINE static inline f64 float_fmod(f64 a, f64 b) { return GP_BUILTIN(fmod)(a, b); }
GP_INLINE f64 float_floor_divide(f64 a, f64 b) { return float_floor(a / b); }

GP_INLINE f64 float_modulo(f64 a, f64 b) {
  const f64 rest = float_fmod(a, b);
  return (rest > 0 && b < 0) || (rest < 0 && b > 0) ? rest + b : rest;
}

// Scripts count on 2^k and 10^k being whole, and a GPU's pow may be off by two in the last place.
GP_OUTLINE static inline f64 general_power(f64 a, f64 b) {
  if (a == 2 && has_integer(b) && float_abs(b) < 2048) return GP_BUILTIN(ldexp)(1.0, int(b));
  const f64 near = gpuprim::c_pow(a, b);
  const bool is_whole = b >= 0 && has_integer(a) && has_integer(b) && float_abs(near) < 0x1p49;
  return is_whole ? GP_BUILTIN(rint)(near) : near;
}

GP_INLINE f64 power(f64 a, f64 b) { return b == 2 ? a * a : general_power(a, b); }

GP_INLINE f64 logarithm(f64 x, f64 base) {
  return base == 2 ? float_log2(x) : base == 10 ? float_log10(x) : float_log(x) / float_log(base);
}

#define GP_EITHER(name, on_floats)                                                                 \
  GP_INLINE Value name(Value x, Value y) {                                                         \
    const f64 a = x.to_float(), b = y.to_float();                                                  \
    return are_integers(x, y) ? Value(name(x.integer, y.integer)) : Value(on_floats);              \
  }
GP_EITHER(add, a + b)
GP_EITHER(subtract, a - b)
GP_EITHER(multiply, (a * b))
GP_EITHER(floor_divide, float_floor_divide(a, b))
GP_EITHER(modulo, float_modulo(a, b))
GP_EITHER(fmod, float_fmod(a, b))
#undef GP_EITHER
// NOLINTEND(bugprone-macro-parentheses)

GP_INLINE Value negate(Value x) { return x.is(integer) ? Value(negate(x.integer)) : -x.real; }
GP_INLINE Value abs(Value x) { return x.is(integer) ? Value(abs(x.integer)) : float_abs(x.real); }

// What rounding gives is an integer only if it fits one.
GP_INLINE Value rounded(Value x, f64 whole) {
  return x.is(integer) ? x : whole >= -0x1p63 && whole < 0x1p63 ? Value(i64(whole)) : Value(whole);
}
GP_INLINE Value floor(Value x) { return rounded(x, float_floor(x.real)); }
GP_INLINE Value ceil(Value x) { return rounded(x, float_ceil(x.real)); }
GP_INLINE Value truncate(Value x) { return rounded(x, float_trunc(x.real)); }
GP_INLINE f64 fraction(f64 x) { return x == float_trunc(x) ? 0 : x - float_trunc(x); }

// An integer and a float compare by their exact values.
GP_INLINE bool less(Value a, Value b) {
  using gpuprim::is_below;
  if (a.is(integer)) return b.is(integer) ? a.integer < b.integer : is_below(a.integer, b.real);
  return b.is(integer) ? is_below(a.real, b.integer) : a.real < b.real;
}

GP_INLINE bool less_equal(Value a, Value b) {
  return a.real == a.real && b.real == b.real && !less(b, a);
}

GP_INLINE bool equal(Value a, Value b) {
  if (a.kind == b.kind) return a.integer == b.integer && a.real == b.real;
  return (a.kind | b.kind) == (integer | real) && has_integer(a) && has_integer(b) &&
         to_integer(a) == to_integer(b);
}

// A number or boolean as an item: integers wrap, and floats are cut and saturate.
template <class T> GP_INLINE T convert_either(Value x) {
  return x.is(real) ? convert<T>(x.real) : convert<T>(x.is(integer) ? x.integer : i64(x.is(yes)));
}

// Whether `buffer[k] = x` would succeed, for a buffer of integers.
template <class T> GP_INLINE bool holds(Value x) {
  if constexpr (gpuprim::is_same<T, u64>)
    return x.is(integer) || (x.real >= 0 && x.real < 0x1p64 && float_floor(x.real) == x.real);
  else
    return has_integer(x) && T(to_integer(x)) == to_integer(x);
}

// The three kinds of numeric `for`. The integer one counts its turns first, so it cannot overflow.
struct IntegerLoop {
  i64 value, step;
  u64 turns_left;
  bool more;

  GP_INLINE IntegerLoop(i64 first, Value limit, i64 step) : value(first), step(step) {
    // Lua takes a limit of NaN for one that is far below.
    const Value whole = limit.real != limit.real ? -0x1p64 : step > 0 ? floor(limit) : ceil(limit);
    const i64 last = convert_either<i64>(whole);
    more = whole.is(real) ? (whole.real > 0) == (step > 0)
           : step > 0     ? first <= last
                          : first >= last;
    turns_left = step > 0 ? (u64(last) - u64(first)) / u64(step)
                          : (u64(first) - u64(last)) / u64(negate(step));
  }
  GP_INLINE void advance() {
    more = turns_left-- > 0;
    value = add(value, step);
  }
};

struct FloatLoop {
  f64 value, limit, step;
  bool more;

  GP_INLINE FloatLoop(f64 first, f64 limit, f64 step)
      : value(first), limit(limit), step(step), more(!(step > 0 ? limit < first : first < limit)) {}
  GP_INLINE void advance() {
    value += step;
    more = step > 0 ? value <= limit : limit <= value;
  }
};

struct EitherLoop {
  IntegerLoop integers;
  FloatLoop floats;
  Value value;
  bool more;

  GP_INLINE EitherLoop(Value first, Value limit, Value step)
      : integers(first.integer, limit, step.is(integer) ? step.integer : 1),
        floats(first.to_float(), limit.to_float(), step.to_float()) {
    follow(are_integers(first, step));
  }
  GP_INLINE void advance() {
    integers.advance();
    floats.advance();
    follow(value.is(integer));
  }
  GP_INLINE void follow(bool whole) {
    value = whole ? Value(integers.value) : Value(floats.value);
    more = whole ? integers.more : floats.more;
  }
};

// Counts the turns of all the loops in one call of a function. Once one item has run away, the
// function's other long loops give up too, or the work would take days. A bit of the log's `taken`,
// which the next wait clears, tells them.
class Steps {
public:
  // Holds each time the count has doubled. Kept apart from run_out, a turn costs one branch.
  GP_INLINE bool are_due() { return count++ == next_look; }

  GP_INLINE bool run_out(const gpuprim::LuaErrors &error) {
    next_look *= 2;
    return count > limit || (read(&error.report.log->taken) & mark_of(error)) != 0;
  }

  static GP_RARE void give_up(gpuprim::LuaErrors error, u32 message) {
    error(message);
    gpuprim::atomic_update(&error.report.log->taken,
                           [&](u32 marks) { return marks | mark_of(error); });
  }

private:
  static constexpr u32 limit = 1 << 28;
  u32 count = 0, next_look = 1024;

  static GP_INLINE u32 mark_of(const gpuprim::LuaErrors &error) {
    return 2U << u32(reinterpret_cast<u64>(error.messages)) % 31;
  }

  static GP_INLINE u32 read(const u32 *word) {
#ifdef GP_CUDA
    return gpuprim::ptx::load<gpuprim::ptx::relaxed>(word);
#else
    return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
  }
};

} // namespace gp_user::lua
