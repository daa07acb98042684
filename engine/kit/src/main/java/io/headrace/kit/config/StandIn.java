package io.headrace.kit.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives the stand-in for an unset variable the form that a setting needs, such as a URL's scheme. On a type, it applies to
 * each setting of that type that has none of its own. See {@link StandIns}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.TYPE})
public @interface StandIn {
    /** Goes before a value that starts with a stand-in. */
    String before() default "";

    /** Goes after a value that is only a stand-in. */
    String after() default "";
}
