package io.headrace.plugins.jdbc.capture;

import io.headrace.engine.format.Item;

/** A row before or after a change. */
public interface Image {
    /** Whether the database sent the column. */
    boolean has(int column);

    /** Appends the column's value to the item's JSON, and notes its type. */
    void put(int column, Item item);
}
