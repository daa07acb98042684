package io.headrace.engine.config;

/** A setting's type that is written as one piece of text. It has a public static {@code parse(String)}. */
public interface Written {
    /** Text that differs whenever its meaning does, for a reload to compare. It may hold secrets. */
    default String identity() {
        return toString();
    }
}
