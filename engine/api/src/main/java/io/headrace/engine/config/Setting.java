package io.headrace.engine.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Describes one component of a config record. The component may be a {@code String}, {@code int}, {@code boolean},
 * {@code Duration}, {@link ByteSize}, {@code Path}, {@code Charset}, {@code ZoneId}, {@code Pattern}, {@link Secret},
 * an enum, a {@link Written} type, another record, or a {@code List} or {@code Map} of these. Values in this
 * annotation are written as in the config file.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
    /** One or two sentences for the operator. */
    String doc();

    /**
     * The value when the key is left out. A key without a fallback is required, unless it is optional, a list or a
     * map.
     */
    String fallback() default "";

    /** Whether the component is null when the key is left out. */
    boolean optional() default false;

    /** The lowest value that is accepted, for a number, a duration or a size. */
    String min() default "";

    /** The highest value that is accepted. */
    String max() default "";
}
