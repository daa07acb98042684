package io.headrace.engine.config;

/** A setting, such as a password, that must not appear in logs or errors. Only {@link #reveal} returns its text. */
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
