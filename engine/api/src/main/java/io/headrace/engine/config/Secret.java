package io.headrace.engine.config;

/** A setting that must not be shown. Only {@link #reveal} gives its text. */
public final class Secret implements Written {
    private final String text;

    private Secret(String text) {
        this.text = text;
    }

    public static Secret parse(String text) {
        return new Secret(text);
    }

    public String reveal() {
        return text;
    }

    @Override
    public String toString() {
        return "(secret)";
    }

    @Override
    public String identity() {
        return text;
    }
}
