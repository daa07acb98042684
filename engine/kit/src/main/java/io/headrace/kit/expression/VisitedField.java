package io.headrace.kit.expression;

import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Value;
import org.jspecify.annotations.Nullable;

/** One field of a record, as the {@code f:} functions read it. */
public interface VisitedField {
    FieldPath path();

    /** The path as StreamSets writes it, in which the root is the empty string. */
    default String pathText() {
        return path().depth() == 0 ? "" : path().toString();
    }

    /** The field's key. An element has the name of its list, and the root has the empty name. */
    String name();

    /** The field's position in its list, or -1 if it is not an element. */
    int index();

    FieldType type();

    /** Returns the field's value, which may be in {@code scratch}. The caller must not change it. */
    Value value(Value scratch);

    @Nullable
    String attribute(String name);

    /** The map or list that holds the field, or null for the root. */
    @Nullable
    VisitedField parent();

    /** The field with this key, or null if this field is not a map that has the key. */
    @Nullable
    VisitedField member(String key);
}
