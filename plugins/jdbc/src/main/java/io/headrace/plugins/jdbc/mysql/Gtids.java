package io.headrace.plugins.jdbc.mysql;

import com.github.shyiko.mysql.binlog.GtidSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The transactions that have been read, by the ids that every replica of the server shares. With them a position outlives a failover. */
final class Gtids {
    /** MariaDB's: the last transaction of each domain. */
    private final Map<String, String> byDomain = new TreeMap<>();

    /** MySQL's, or null for MariaDB. */
    private final @Nullable GtidSet set;

    /** Before this place in the log, the ids may include transactions that are yet to be read. */
    private long exactFrom;

    Gtids(boolean isMariaDb, String known, long exactFrom) {
        this.set = isMariaDb ? null : new GtidSet(known);
        this.exactFrom = exactFrom;
        if (isMariaDb && !known.isEmpty()) {
            Stream.of(known.split(",", -1)).forEach(this::add);
        }
    }

    /** Takes a transaction's id as the server writes it, or an empty string for one that has none that can be read here. */
    void add(String id) {
        if (id.isEmpty()) {
            exactFrom = Long.MAX_VALUE;
        } else if (set != null) {
            set.add(id);
        } else {
            byDomain.put(id.substring(0, id.indexOf('-')), id);
        }
    }

    /** The ids as the server writes them, or an empty string if they are not known at this place. */
    String at(long place) {
        return place < exactFrom ? "" : set != null ? set.toString() : String.join(",", byDomain.values());
    }
}
