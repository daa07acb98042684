package io.headrace.plugins.scripting;

import io.headrace.kit.config.Verbatim;

/** A script's text, in which <code>${...}</code> is the language's own. */
public record Code(String text) implements Verbatim {
    public static Code parse(String text) {
        return new Code(text);
    }

    @Override
    public String toString() {
        return text;
    }
}
