package io.headrace.plugins.scripting;

import org.jspecify.annotations.Nullable;

/** A stage's scripts, compiled. */
record Scripts(Runnable init, Runnable main, Runnable onTimer, Runnable destroy) {
    static Scripts compile(ScriptStageType.Config config, Interpreter interpreter) {
        return new Scripts(
                compile("init", config.init(), interpreter),
                config.program().compile(interpreter),
                compile("onTimer", config.onTimer(), interpreter),
                compile("destroy", config.destroy(), interpreter));
    }

    private static Runnable compile(String name, @Nullable Code code, Interpreter interpreter) {
        return code == null ? () -> {} : interpreter.compile(name, code.text());
    }
}
