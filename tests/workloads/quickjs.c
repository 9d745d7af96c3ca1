/* QuickJS: a fresh engine runs a mix of calls, objects, maps, regular expressions, JSON and floats. */
#include "harness.h"
#include <quickjs.h>

static const char script[] =
    "let hash = 0;\n"
    "const mix = n => { hash = (Math.imul(hash, 31) + n) | 0; };\n"
    "const fib = n => n < 2 ? n : fib(n - 1) + fib(n - 2);\n"
    "mix(fib(28));\n"

    "class Node { constructor(d) { this.kids = d ? [new Node(d - 1), new Node(d - 1)] : []; }\n"
    "  get size() { return this.kids.reduce((sum, kid) => sum + kid.size, 1); } }\n"
    "for (let i = 0; i < 60; i++) mix(new Node(10).size);\n"

    "const counts = new Map();\n"
    "for (const [word] of text.toLowerCase().matchAll(/[a-z]+/g)) counts.set(word, (counts.get(word) ?? 0) + "
    "1);\n"
    "const rows = [...counts].map(([word, count]) => ({word, count}));\n"
    "rows.sort((a, b) => b.count - a.count || (a.word < b.word ? -1 : 1));\n"
    "for (const row of JSON.parse(JSON.stringify(rows))) mix(row.count + `${row.word}!`.length);\n"

    "const heat = new Float64Array(2000);\n"
    "heat[1000] = 1e6;\n"
    "for (let step = 0; step < 600; step++)\n"
    "  for (let i = 1; i < heat.length - 1; i++) heat[i] += (heat[i - 1] - 2 * heat[i] + heat[i + 1]) / 4;\n"
    "mix(Math.floor(heat[990] * 1000));\n"
    "hash\n";

static const char *text;

static void setup(void) { text = (const char *)make_text(512 << 10); }

static uint32_t run_round(void) {
    JSRuntime *runtime = JS_NewRuntime();
    JSContext *context = JS_NewContext(runtime);
    CHECK(context);
    JSValue global = JS_GetGlobalObject(context);
    JS_SetPropertyStr(context, global, "text", JS_NewString(context, text));
    JS_FreeValue(context, global);
    JSValue result = JS_Eval(context, script, sizeof script - 1, "workload.js", JS_EVAL_TYPE_GLOBAL);
    if (JS_IsException(result)) fail(__LINE__, JS_ToCString(context, JS_GetException(context)));
    uint32_t hash;
    CHECK(JS_ToUint32(context, &hash, result) == 0);
    JS_FreeContext(context);
    JS_FreeRuntime(runtime);
    return hash;
}
