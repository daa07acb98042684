package io.headrace.engine.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes one part of a config record. Values are written as they would be in the config file. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
    /** One or two sentences for the operator. */
    String doc();

    /** The value when the key is left out. With none, a plain value is required unless it is optional. */
    String fallback() default "";

    /** Whether the part is null when the key is left out. */
    boolean optional() default false;

    String min() default "";

    String max() default "";
}
