/* Lua: a fresh interpreter runs a mix of calls, tables, strings, sorting and floats. */
#include "harness.h"
#include <lauxlib.h>
#include <lualib.h>

static const char script[] =
    "local text = ...\n"
    "local hash, seed = 0, 42\n"
    "local function mix(n) hash = (hash * 31 + n) & 0xffffffff end\n"
    "local function rnd(n) seed = (seed * 1103515245 + 12345) & 0x7fffffff return (seed >> 8) % n end\n"

    /* Calls, closures and methods. */
    "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
    "mix(fib(28))\n"
    "local Point = {} Point.__index = Point\n"
    "function Point.new(x, y) return setmetatable({x = x, y = y}, Point) end\n"
    "function Point:plus(o) return Point.new(self.x + o.x, self.y + o.y) end\n"
    "local p, step = Point.new(0, 0), Point.new(1, 3)\n"
    "for _ = 1, 90000 do p = p:plus(step) end\n"
    "mix(p.x + p.y)\n"

    /* Tables and the collector. */
    "local function tree(d) if d == 0 then return {} end return {tree(d - 1), tree(d - 1)} end\n"
    "local function size(t) return t[1] and 1 + size(t[1]) + size(t[2]) or 1 end\n"
    "for _ = 1, 30 do mix(size(tree(10))) end\n"
    "local composite, primes = {}, 0\n"
    "for i = 1, 500000 do composite[i] = false end\n"
    "for i = 2, #composite do\n"
    "  if not composite[i] then primes = primes + 1 for j = 2 * i, #composite, i do composite[j] = true end "
    "end\n"
    "end\n"
    "mix(primes)\n"

    /* Strings. */
    "local counts, words, lines = {}, {}, {}\n"
    "for word in text:lower():gmatch('%a+') do\n"
    "  if not counts[word] then words[#words + 1] = word end\n"
    "  counts[word] = (counts[word] or 0) + 1\n"
    "end\n"
    "for i, word in ipairs(words) do lines[i] = ('%5d %s'):format(counts[word], word:reverse()) end\n"
    "local report = table.concat(lines, '\\n'):gsub('(%d+) (%a+)', '%2=%1')\n"
    "for i = 1, #report, 3 do mix(report:byte(i)) end\n"

    /* Sorting. */
    "table.sort(words)\n"
    "local numbers = {}\n"
    "for i = 1, 40000 do numbers[i] = rnd(1000000) end\n"
    "table.sort(numbers, function(a, b) return a > b end)\n"
    "for i = 1, #words, 50 do mix(#words[i] + numbers[i]) end\n"

    /* Floats. */
    "local total = 0.0\n"
    "for row = 0, 199 do for column = 0, 199 do\n"
    "  local cr, ci, zr, zi = column / 80 - 2, row / 80 - 1.25, 0.0, 0.0\n"
    "  for _ = 1, 60 do\n"
    "    zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci\n"
    "    if zr * zr + zi * zi > 4 then break end\n"
    "  end\n"
    "  total = total + math.sqrt(zr * zr + zi * zi)\n"
    "end end\n"
    "mix(math.floor(total * 1000))\n"
    "return hash\n";

static const char *text;

static void setup(void) { text = (const char *)make_text(768 << 10); }

static uint32_t run_round(void) {
    lua_State *L = luaL_newstate();
    CHECK(L);
    luaL_requiref(L, LUA_GNAME, luaopen_base, 1);
    luaL_requiref(L, LUA_TABLIBNAME, luaopen_table, 1);
    luaL_requiref(L, LUA_STRLIBNAME, luaopen_string, 1);
    luaL_requiref(L, LUA_MATHLIBNAME, luaopen_math, 1);
    CHECK(luaL_loadstring(L, script) == LUA_OK);
    lua_pushstring(L, text);
    if (lua_pcall(L, 1, 1, 0) != LUA_OK) fail(__LINE__, lua_tostring(L, -1));
    uint32_t hash = (uint32_t)lua_tointeger(L, -1);
    lua_close(L);
    return hash;
}
