package io.headrace.plugins.scripting;

import io.headrace.engine.io.Documents;
import io.headrace.rig.Project;
import java.util.Locale;

/** The languages, and scripts for them from the test's resources. */
enum Dialect {
    GROOVY(".groovy", "while (true) { try { sleep(1) } catch (e) {} }", "throw new Exception('boom')"),
    JAVASCRIPT(".js", "for (;;) { do {} while (false); /while (\")/.test('for (;;'); }", "throw new Error('boom')"),
    JYTHON(".py", "while 1: pass", "raise ValueError('boom')");

    final String endless;
    final String failing;

    private final String ending;

    Dialect(String ending, String endless, String failing) {
        this.ending = ending;
        this.endless = endless;
        this.failing = failing;
    }

    /** The keys of a step that runs this file. */
    String file(String name) {
        return type() + ", file: '" + Project.ROOT.resolve("plugins/scripting/src/test/scripts/" + name + ending) + "'";
    }

    /** The same for a script's text. */
    String script(String text) {
        return type() + ", script: " + quote(text);
    }

    static String quote(String text) {
        return Documents.write(text);
    }

    private String type() {
        return "type: " + name().toLowerCase(Locale.ROOT);
    }
}
