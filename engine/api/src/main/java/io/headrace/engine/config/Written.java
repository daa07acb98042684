package io.headrace.engine.config;

/**
 * Lets a type of your own be a setting. The type must have a {@code public static parse(String)} method, which throws
 * an {@link IllegalArgumentException} for bad text.
 */
public interface Written {
    /**
     * Text that changes whenever the setting's meaning does, which a reload compares. It is never shown, so it may
     * hold secrets.
     */
    default String identity() {
        return toString();
    }
}
