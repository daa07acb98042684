package io.headrace.kit.config;

import java.lang.reflect.RecordComponent;

/** A setting's type of which some values suit only some settings. {@link Settings} checks each value of such a type. */
public interface Restricted {
    /** Throws an {@link IllegalArgumentException} if this value may not be, or be part of, that setting. */
    void checkUseIn(RecordComponent setting);
}
