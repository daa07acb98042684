// JavaScript's Interpreter.
(function (global) {
    var plugin = 'io.headrace.plugins.scripting.';
    var Interpreter = Java.type(plugin + 'Interpreter');
    var compiler = new (Java.type(plugin + 'JavaScriptCompiler'))(engine);
    var MAX_EXACT = Math.pow(2, 53);

    global.__leash = Java.type(plugin + 'Leash');
    global.exit = global.quit = function () {
        throw new Error('A script cannot end the server.');
    };

    function toScript(value) {
        if (value instanceof java.util.Map) {
            var object = {};
            for each (var entry in value.entrySet()) {
                var member = toScript(entry.getValue());
                if (entry.getKey() === '__proto__') {
                    Object.defineProperty(object, '__proto__', {value: member, enumerable: true, writable: true, configurable: true});
                } else {
                    object[entry.getKey()] = member;
                }
            }
            return object;
        }
        if (value instanceof java.util.List) {
            // An array that has only held numbers stores them as doubles, which would round a large Long.
            var array = [''];
            array.pop();
            for (var i = 0; i < value.size(); i++) {
                array.push(toScript(value.get(i)));
            }
            return array;
        }
        // A Long is an object here, which === and JSON.stringify do not take for a number.
        return value instanceof java.lang.Long && Math.abs(value) < MAX_EXACT ? Number(value) : value;
    }

    function toJava(value) {
        if (value === undefined || value === null) {
            return null;
        }
        if (value instanceof Date) {
            return new java.util.Date(value.getTime());
        }
        if (Array.isArray(value) || value instanceof java.util.Collection) {
            var list = new java.util.ArrayList();
            for (var i = 0, all = Array.isArray(value) ? value : value.toArray(); i < all.length; i++) {
                list.add(toJava(all[i]));
            }
            return list;
        }
        if (value instanceof java.util.Map || (typeof value === 'object' && Java.isScriptObject(value))) {
            var map = new java.util.LinkedHashMap();
            for (var key in value) {
                map.put(key, toJava(value instanceof java.util.Map ? value.get(key) : value[key]));
            }
            return map;
        }
        return typeof value === 'string' ? String(value) : value;
    }

    result.set(new Interpreter({
        bind: function (name, value) {
            global[name] = value;
        },
        compile: function (name, text) {
            return compiler.compile(name, text);
        },
        toScript: toScript,
        toJava: toJava
    }));
})(this);
