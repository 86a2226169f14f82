/* Runs one script. The sources that spec/checks/loading.lua builds a Lua from have no interpreter of their own. */
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

int main(int count, char **arguments) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  if (count == 2 && luaL_dofile(L, arguments[1]) == 0) return 0;
  fprintf(stderr, "%s\n", count == 2 ? lua_tostring(L, -1) : "Name one script.");
  return 1;
}
