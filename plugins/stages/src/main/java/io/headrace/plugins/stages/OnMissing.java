package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;

/** The values of {@code onMissing}. */
public enum OnMissing {
    PASS,
    ERROR;

    /** Reports that a path, pattern or regular expression has matched no field. */
    void nothingMatches(Object wanted) {
        if (this == ERROR) {
            throw new RecordFault(
                    "FIELD_MISSING",
                    "No field matches " + wanted + ". Set the field in an earlier stage, or set onMissing: pass.");
        }
    }
}
