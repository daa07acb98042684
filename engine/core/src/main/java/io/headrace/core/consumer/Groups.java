package io.headrace.core.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowStart;
import io.headrace.core.flow.Services;
import io.headrace.core.journal.Holds;
import io.headrace.core.journal.JournalReader;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.io.Documents;
import io.headrace.kit.Suggestions;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The consumer groups' offsets. A change returns once it is on disk. Safe for any thread. */
public final class Groups {
    /** Every checkpoint holds every group. */
    public static final int MAX_GROUPS = 10_000;

    public static final int MAX_NAME_LENGTH = 255;
    private static final String PREFIX = "group/";
    private static final int LOCKS = 64;
    private static final ByteSize MAX_OFFSET_BYTES = ByteSize.parse("8MiB");

    private final Map<String, GroupOffsets> stored = new ConcurrentSkipListMap<>();
    private final Map<String, Integer> members = new ConcurrentHashMap<>();
    private final List<Object> locks = Stream.generate(Object::new).limit(LOCKS).toList();
    private final AtomicLong offsetBytes = new AtomicLong();
    private final Services services;
    private final Partitions partitions;
    private final StreamRanges ranges;
    private final GroupBacklogs backlogs;

    Groups(Services services, Partitions partitions, StreamRanges ranges, JournalReader reader) {
        this.services = services;
        this.partitions = partitions;
        this.ranges = ranges;
        this.backlogs = new GroupBacklogs(stored.values(), partitions, ranges, reader);
        for (String name : services.journal().names(PREFIX)) {
            remember(GroupOffsets.from(requireNonNull(services.journal().document(name))));
        }
    }

    public static boolean isName(String name) {
        return !name.isEmpty()
                && name.length() <= MAX_NAME_LENGTH
                && name.chars().noneMatch(Character::isISOControl);
    }

    /** A group that has stored nothing has no offsets. */
    public GroupOffsets get(String name) {
        return stored.getOrDefault(name, new GroupOffsets(name, false, Map.of()));
    }

    /** The groups that have offsets or members. */
    public SortedSet<String> names() {
        return Stream.concat(stored.keySet().stream(), members.keySet().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** For whoever coordinates the group's consumers. */
    public void noteMembers(String name, int count) {
        members.compute(name, (unused, old) -> count == 0 ? null : count);
    }

    public void commit(String name, Map<String, Map<Integer, GroupOffsets.CommittedOffset>> offsets)
            throws IOException {
        change(name, old -> old.with(offsets));
    }

    /** Moves a group without members to a place, in these streams or else in those that it has offsets for. Returns the new offsets. */
    public Map<String, Long> reset(String name, Collection<String> streams, FlowStart to) throws IOException {
        Map<String, Long> offsets = new TreeMap<>();
        for (String stream : streams.isEmpty() ? named(name).streams().keySet() : streams) {
            offsets.put(stream, ranges.offsetAt(stream, to, services.clock().instant()));
        }
        moveTo(name, offsets);
        return offsets;
    }

    /** Gives every partition of each stream one offset. The group must have no members. */
    public void moveTo(String name, Map<String, Long> offsets) throws IOException {
        requireEmpty(name);
        Map<String, Map<Integer, GroupOffsets.CommittedOffset>> commits = new TreeMap<>();
        offsets.forEach((stream, offset) -> commits.put(
                stream,
                IntStream.range(0, partitions.count(stream))
                        .boxed()
                        .collect(Collectors.toMap(
                                partition -> partition, partition -> new GroupOffsets.CommittedOffset(offset, "")))));
        commit(name, commits);
    }

    public void hold(String name, boolean holdsRetention) throws IOException {
        named(name);
        change(name, old -> new GroupOffsets(name, holdsRetention, old.streams()));
    }

    public void delete(String name) throws IOException {
        synchronized (lockOf(name)) {
            requireEmpty(name);
            named(name);
            services.journal().remove(keyOf(name));
            offsetBytes.addAndGet(-get(name).bytes());
            stored.remove(name);
            services.metrics().forget("group", name);
        }
    }

    /** Each group's members, offsets and waiting records. Unless {@code isExact}, the counts may be a few seconds old. */
    public Map<String, Object> status(boolean isExact) {
        backlogs.refresh(isExact);
        Map<String, Object> status = new TreeMap<>();
        for (String name : names()) {
            GroupOffsets group = get(name);
            Map<String, Object> streams = new TreeMap<>();
            for (String stream : group.streams().keySet()) {
                streams.put(
                        stream,
                        Documents.object(
                                "offsets",
                                LongStream.of(offsets(group, stream)).boxed().toList(),
                                "waitingRecords",
                                backlogs.records(name, stream)));
            }
            status.put(
                    name,
                    Documents.object(
                            "members",
                            members.getOrDefault(name, 0),
                            "waitingRecords",
                            backlogs.records(name),
                            "holdsRetention",
                            group.holdsRetention(),
                            "streams",
                            streams));
        }
        return status;
    }

    boolean isEmpty() {
        return stored.isEmpty();
    }

    /** The groups that hold retention, and may have yet to read a record of these streams through this sequence. */
    List<String> holders(long lastSeq, Predicate<String> streams) {
        return stored.values().stream()
                .filter(group -> group.holdsRetention()
                        && group.streams().keySet().stream().filter(streams).anyMatch(stream -> {
                            long offset = Math.max(
                                    LongStream.of(offsets(group, stream)).min().orElseThrow(), ranges.start(stream));
                            return offset <= lastSeq && offset < ranges.end(stream);
                        }))
                .map(group -> Holds.GROUP + group.name())
                .toList();
    }

    private long[] offsets(GroupOffsets group, String stream) {
        return group.offsets(stream, partitions.count(stream));
    }

    private void change(String name, UnaryOperator<GroupOffsets> change) throws IOException {
        if (!isName(name)) {
            throw new HeadraceException(
                    ErrorCode.BAD_PARAMETER,
                    Names.quote(name) + " is not a group's name. Use 1 to " + MAX_NAME_LENGTH
                            + " characters, with no control character.");
        }
        synchronized (lockOf(name)) {
            GroupOffsets old = get(name);
            GroupOffsets changed = change.apply(old);
            if (changed.equals(old)) {
                return;
            }
            if (!stored.containsKey(name) && stored.size() >= MAX_GROUPS) {
                throw new HeadraceException(
                        ErrorCode.GROUP_CONFLICT,
                        "The server has " + MAX_GROUPS
                                + " groups, the most there can be. Remove some with 'headrace group delete'.");
            }
            if (changed.bytes() > old.bytes()
                    && offsetBytes.get() + changed.bytes() - old.bytes() > MAX_OFFSET_BYTES.bytes()) {
                throw new HeadraceException(
                        ErrorCode.GROUP_CONFLICT,
                        "All groups' offsets would take over " + MAX_OFFSET_BYTES
                                + ". Remove some groups with 'headrace group delete'.");
            }
            services.journal().put(keyOf(name), changed.document());
            remember(changed);
        }
    }

    private void remember(GroupOffsets group) {
        String name = group.name();
        offsetBytes.addAndGet(group.bytes() - get(name).bytes());
        if (stored.put(name, group) == null) {
            services.metrics()
                    .gauge(
                            "headrace_group_waiting_records",
                            "Records of the group's streams that are after its committed offsets.",
                            () -> {
                                backlogs.refresh(false);
                                return backlogs.records(name);
                            },
                            "group",
                            name);
            services.metrics()
                    .gauge(
                            "headrace_group_members",
                            "The consumers in the group.",
                            () -> members.getOrDefault(name, 0),
                            "group",
                            name);
        }
    }

    private GroupOffsets named(String name) {
        GroupOffsets group = stored.get(name);
        if (group == null) {
            throw new HeadraceException(
                    ErrorCode.GROUP_UNKNOWN,
                    "No group " + Names.quote(name) + " has offsets. "
                            + (stored.isEmpty() ? "" : Suggestions.advice(name, stored.keySet()) + " ")
                            + "To make one, reset it and name its streams.");
        }
        return group;
    }

    private void requireEmpty(String name) {
        if (members.containsKey(name)) {
            throw new HeadraceException(
                    ErrorCode.GROUP_CONFLICT,
                    "Group " + Names.quote(name) + " has consumers, so nothing was changed. Stop them first.");
        }
    }

    private Object lockOf(String name) {
        return locks.get(Math.floorMod(name.hashCode(), LOCKS));
    }

    private static String keyOf(String name) {
        return PREFIX + URLEncoder.encode(name, UTF_8);
    }
}
