package io.headrace.kit.config;

import java.util.Locale;

/** The text that takes the place of an unset variable or a missing file, in a config that is loaded without its secrets. */
public final class StandIns {
    /** With it, a stand-in is long enough for a token. */
    private static final String MARK = "unset-variable-";

    private StandIns() {}

    /** The stand-in is valid as a host, a folder, a table or a topic. */
    public static String of(String name) {
        return MARK + name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "-");
    }

    public static boolean areIn(String text) {
        return text.contains(MARK);
    }

    /** Adds to a setting as it is written what its value, once filled in, needs to have this form. */
    public static String shape(String written, String filled, StandIn form) {
        return (filled.startsWith(MARK) ? form.before() : "")
                + written
                + (filled.matches(MARK + "[a-z0-9-]*") ? form.after() : "");
    }
}
