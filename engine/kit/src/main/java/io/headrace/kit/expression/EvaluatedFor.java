package io.headrace.kit.expression;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Gives the subject of a setting's expressions. Without it, the subject is {@link Subject#RECORD}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface EvaluatedFor {
    Subject value();
}
