/* Makes Lua's allocations fail on demand, as a memory limit such as skynet.memlimit does. */
#include <stddef.h>

/* These are the same from Lua 5.1 to 5.5, so one build serves every interpreter and needs no headers. */
typedef struct lua_State lua_State;
typedef void *(*lua_Alloc)(void *data, void *block, size_t old_size, size_t new_size);
lua_Alloc lua_getallocf(lua_State *L, void **data);
void lua_setallocf(lua_State *L, lua_Alloc allocate, void *data);
double luaL_checknumber(lua_State *L, int index);
void lua_pushboolean(lua_State *L, int value);
void lua_pushcclosure(lua_State *L, int (*function)(lua_State *), int upvalues);
void lua_createtable(lua_State *L, int array_size, int hash_size);
void lua_setfield(lua_State *L, int index, const char *key);

static lua_Alloc real_allocate;
static void *real_data;
static double requests, first_failure, last_failure;

static void *allocate(void *data, void *block, size_t old_size, size_t new_size) {
  /* Lua counts on shrinking never to fail. Without a block, old_size is no size. */
  if (new_size > (block ? old_size : 0)) {
    requests += 1;
    if (first_failure <= requests && requests <= last_failure) return NULL;
  }
  return real_allocate(data, block, old_size, new_size);
}

/* fail(first, last): those of the coming allocations fail, counted from 1. */
static int fail(lua_State *L) {
  first_failure = luaL_checknumber(L, 1);
  last_failure = luaL_checknumber(L, 2);
  requests = 0;
  real_allocate = lua_getallocf(L, &real_data);
  lua_setallocf(L, allocate, real_data);
  return 0;
}

/* restore(): ends what fail began, and returns whether any allocation failed. */
static int restore(lua_State *L) {
  lua_setallocf(L, real_allocate, real_data);
  lua_pushboolean(L, requests >= first_failure);
  return 1;
}

int luaopen_allocator(lua_State *L) {
  lua_createtable(L, 0, 2);
  lua_pushcclosure(L, fail, 0);
  lua_setfield(L, -2, "fail");
  lua_pushcclosure(L, restore, 0);
  lua_setfield(L, -2, "restore");
  return 1;
}
