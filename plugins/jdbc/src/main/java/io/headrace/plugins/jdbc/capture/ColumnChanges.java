package io.headrace.plugins.jdbc.capture;

import java.util.List;
import java.util.Map;

/**
 * A change of a table's columns that a copy can make exactly.
 *
 * @param renamed new names by old
 * @param added the new columns
 * @param defaults for those new columns that are not null in the old rows, their value as a record would have it
 * @param changesColumns false if only such things as indexes have changed
 */
public record ColumnChanges(
        Map<String, String> renamed, List<String> added, Map<String, String> defaults, boolean changesColumns) {
    public static final ColumnChanges NONE = new ColumnChanges(Map.of(), List.of(), Map.of(), false);

    /** Whether the rows that a copy already has would be wrong if it did nothing. */
    boolean changesRows() {
        return !renamed.isEmpty() || !defaults.isEmpty();
    }
}
