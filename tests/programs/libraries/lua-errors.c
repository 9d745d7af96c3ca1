// Lua's pcall, error and coroutines, which are all longjmp underneath.
// @library lua
// @oracle native
// @full gcc-O2-be-stripped zig-O2-stripped
// @compiled
#include <lauxlib.h>
#include <lualib.h>

static const char script[] =
    "print(pcall(error, 'plain'))\n"
    "print(select(2, pcall(error, {code = 7})).code)\n"
    "print(pcall(function() return 1 + {} end))\n"
    "print(xpcall(function() local t; return t.x end, function(m) return 'handled: ' .. m end))\n"
    "print(pcall(function() print(pcall(error, 'inner')) error('outer', 0) end))\n"
    "print(pcall(table.sort, {3, 2, 1}, function() error('in a comparison') end))\n"
    "print(pcall(string.gsub, 'abc', '.', function(c) if c == 'b' then error(c) end end))\n"
    "print(load('x = = 1'))\n"
    "local function endless(n) return 1 + endless(n + 1) end\n"
    "print(pcall(endless, 1))\n"
    "local function through_c() return string.gsub('a', 'a', through_c) end\n"
    "print(pcall(through_c))\n"
    "print(pcall(function()\n"
    "  local guard <close> = setmetatable({}, {__close = function(_, e) print('closing', e) end})\n"
    "  error('with a guard', 0)\n"
    "end))\n"
    "local co = coroutine.create(function(a)\n"
    "  print(pcall(function() error('after ' .. coroutine.yield(a + 1), 0) end))\n"
    "  coroutine.yield('second')\n"
    "  error('the end')\n"
    "end)\n"
    "for i = 1, 4 do print(coroutine.resume(co, i)) end\n"
    "local function leaves(d)\n"
    "  return coroutine.wrap(function()\n"
    "    if d == 0 then return coroutine.yield(1) end\n"
    "    for _ = 1, 2 do for n in leaves(d - 1) do coroutine.yield(n + d) end end\n"
    "  end)\n"
    "end\n"
    "local sum = 0\n"
    "for n in leaves(11) do sum = sum + n end\n"
    "for i = 1, 50000 do sum = sum + select(2, pcall(error, i)) end\n"
    "print(sum)\n";

int main(void) {
    lua_State *L = luaL_newstate();
    luaL_requiref(L, LUA_GNAME, luaopen_base, 1);
    luaL_requiref(L, LUA_COLIBNAME, luaopen_coroutine, 1);
    luaL_requiref(L, LUA_TABLIBNAME, luaopen_table, 1);
    luaL_requiref(L, LUA_STRLIBNAME, luaopen_string, 1);
    int failed = luaL_loadbuffer(L, script, sizeof script - 1, "=script") || lua_pcall(L, 0, 0, 0);
    if (failed) puts(lua_tostring(L, -1));
    lua_close(L);
    return failed;
}
