package io.headrace.plugins.jdbc.capture;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/** A database's log from some position on. It connects when it is first read. */
public interface LogStream extends AutoCloseable {
    /** Turns the next message into records, and returns false if none has come. */
    boolean take() throws SQLException, IOException;

    /** A number that grows along the log. Every transaction before it has been read. */
    long place();

    boolean isBetweenTransactions();

    /** Where a later stream would go on, for the journal. */
    Map<String, Object> position();

    /** Tells the database that the log before this place is no longer needed. */
    default void confirm(long place) throws SQLException {}

    @Override
    void close();
}
