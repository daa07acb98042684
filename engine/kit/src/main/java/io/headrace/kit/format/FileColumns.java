package io.headrace.kit.format;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The columns of one unfinished file whose records each bring their own. It tells when the next record needs a new file. */
public final class FileColumns {
    /**
     * Every row has a delimiter for each of the file's columns, so keys that are really data make a file grow with the
     * square of its records. A file may pass this only up to twice the columns of its widest record.
     */
    private static final int MAX_COLUMNS = 1000;

    /** The names are held in memory for each open file. A file may pass this only up to twice those of one record. */
    private static final int MAX_NAME_CHARS = 256 << 10;

    private final Set<String> names = new HashSet<>();
    private long nameChars;
    private long mostColumns = MAX_COLUMNS;
    private long mostNameChars = MAX_NAME_CHARS;

    public boolean hasRoomFor(List<String> columns) {
        int added = 0;
        long addedChars = 0;
        long ownChars = 0;
        for (String name : columns) {
            ownChars += name.length();
            if (!names.contains(name)) {
                added++;
                addedChars += name.length();
            }
        }
        return names.size() + added <= Math.max(mostColumns, 2L * columns.size())
                && nameChars + addedChars <= Math.max(mostNameChars, 2 * ownChars);
    }

    public void add(List<String> columns) {
        long ownChars = 0;
        for (String name : columns) {
            ownChars += name.length();
            nameChars += names.add(name) ? name.length() : 0;
        }
        mostColumns = Math.max(mostColumns, 2L * columns.size());
        mostNameChars = Math.max(mostNameChars, 2 * ownChars);
    }
}
