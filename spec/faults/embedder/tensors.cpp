// DLPack as another library would speak it, from declarations of its own.
#include "embedder.hpp"

#include <thread>

struct DLManagedTensorVersioned {
  struct {
    uint32_t major, minor;
  } version;
  void *manager_ctx;
  void (*deleter)(DLManagedTensorVersioned *);
  uint64_t flags;
  struct {
    void *data;
    struct {
      int32_t type, id;
    } device;
    int32_t ndim;
    struct {
      uint8_t code, bits;
      uint16_t lanes;
    } dtype;
    int64_t *shape, *strides;
    uint64_t byte_offset;
  } tensor;
};

namespace {

using Managed = DLManagedTensorVersioned;

struct Made : Managed {
  int64_t extents[2][8];
};

Managed *to_tensor(lua_State *L) { return static_cast<Managed *>(lua_touserdata(L, 1)); }

// Gives how many numbers the field of that name lists.
int read_list(lua_State *L, const char *name, int64_t *numbers) {
  int list = field(L, name), count = 0;
  for (; lua_istable(L, list) && (lua_rawgeti(L, list, count + 1), !lua_isnil(L, -1));
       lua_pop(L, 1))
    numbers[count++] = lua_tointeger(L, -1);
  return count;
}

// tensor { data, shape, strides, offset, major = 1, device = 1, code = 0, bits = 32, lanes = 1,
// flags }
int make_tensor(lua_State *L) {
  luaL_checkstack(L, 20, nullptr);
  auto number = [L](const char *name, int usual) {
    return luaL_optinteger(L, field(L, name), usual);
  };
  auto *made = new Made{};
  made->version.major = number("major", 1);
  made->deleter = [](Managed *self) {
    count_release(self);
    delete static_cast<Made *>(self);
  };
  made->flags = number("flags", 0);
  made->tensor.data = lua_touserdata(L, field(L, "data"));
  made->tensor.device.type = int(number("device", 1));
  made->tensor.dtype = {uint8_t(number("code", 0)), uint8_t(number("bits", 32)),
                        uint16_t(number("lanes", 1))};
  made->tensor.ndim = read_list(L, "shape", made->tensor.shape = made->extents[0]);
  if (read_list(L, "strides", made->extents[1])) made->tensor.strides = made->extents[1];
  made->tensor.byte_offset = number("offset", 0);
  lua_pushlightuserdata(L, made);
  return 1;
}

// Gives the address of its items, and the rest in a table.
int describe_tensor(lua_State *L) {
  const Managed *managed = to_tensor(L);
  const auto &tensor = managed->tensor;
  lua_pushlightuserdata(L, static_cast<char *>(tensor.data) + tensor.byte_offset);
  lua_newtable(L);
  set_number(L, "major", managed->version.major);
  set_number(L, "flags", lua_Integer(managed->flags));
  set_number(L, "device", tensor.device.type);
  set_number(L, "code", tensor.dtype.code);
  set_number(L, "bits", tensor.dtype.bits * tensor.dtype.lanes);
  set_number(L, "length", tensor.ndim == 1 && tensor.strides[0] == 1 ? tensor.shape[0] : -1);
  return 2;
}

int delete_tensor(lua_State *L) {
  Managed *tensor = to_tensor(L);
  std::thread(tensor->deleter, tensor).join();
  return 0;
}

int push_dlpack(lua_State *L) {
  return checked(L, 1, [&] { return gpuprim_push_dlpack(L, to_tensor(L)); });
}

int to_dlpack(lua_State *L) {
  Managed *tensor = nullptr;
  checked(L, 0, [&] { return gpuprim_to_dlpack(L, 1, &tensor); });
  lua_pushlightuserdata(L, tensor);
  return 1;
}

} // namespace

void add_tensor_functions(lua_State *L) {
  const luaL_Reg functions[] = {
      {"tensor", make_tensor},          {"describe_tensor", describe_tensor},
      {"delete_tensor", delete_tensor}, {"push_dlpack", push_dlpack},
      {"to_dlpack", to_dlpack},         {nullptr, nullptr}};
  luaL_setfuncs(L, functions, 0);
}
