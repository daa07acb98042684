package io.headrace.broker.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.GroupMaxSizeReachedException;
import org.apache.kafka.common.errors.IllegalGenerationException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/**
 * The members of one consumer group. In a rebalance every member joins, one of them is made the leader and assigns the partitions, and
 * every member syncs to get its share. A refusal is an {@link ApiException}. For one thread.
 */
public final class Group {
    /** How far a rebalance has got. */
    public enum Phase {
        EMPTY,
        JOINING,
        SYNCING,
        STABLE
    }

    /** The answer to a join. Without a generation, the consumer must join again with this id. */
    public record Joined(String memberId, @Nullable Generation generation) {}

    private static final Duration MIN_SESSION = Duration.ofSeconds(1);
    private static final Duration MAX_SESSION = Duration.ofMinutes(30);
    private static final int MAX_ID_PREFIX = 100;
    private static final int OFFER_BYTES = 512;

    private final Map<String, Member> members = new LinkedHashMap<>();

    /** The ids that new consumers have yet to come back with, and when each lapses. */
    private final Map<String, Long> offers = new HashMap<>();

    private final LongSupplier nanoClock;
    private final LongPredicate hasRoom;
    private Phase phase = Phase.EMPTY;
    private long phaseEndNanos;
    private boolean isGathering;
    private int generation;
    private String protocol = "";
    private String leaderId = "";

    /** {@code hasRoom} says whether all groups together may take that many more bytes of the heap. */
    Group(LongSupplier nanoClock, LongPredicate hasRoom) {
        this.nanoClock = nanoClock;
        this.hasRoom = hasRoom;
    }

    /** {@code delay} is how long the first member of an empty group waits for others. */
    public CompletableFuture<Joined> join(Join join, Duration delay) {
        requireFit(join);
        long now = nanoClock.getAsLong();
        String id = join.memberId();
        if (id.isEmpty()) {
            id = join.clientId()
                            .substring(
                                    0, Math.min(MAX_ID_PREFIX, join.clientId().length())) + "-" + UUID.randomUUID();
            if (join.asksForId() && join.instanceId() == null) {
                offers.put(id, now + join.sessionTimeout().toNanos());
                return completedFuture(new Joined(id, null));
            }
            holderOf(join.instanceId())
                    .ifPresent(old ->
                            remove(old, new FencedInstanceIdException("Another consumer has this group.instance.id.")));
        } else if (offers.remove(id) == null) {
            Member known = member(id, join.instanceId());
            // A member that only lost its answer gets it again. The leader of a stable group joins when it wants to
            // assign anew.
            if (known.join.protocols().equals(join.protocols())
                    && (phase == Phase.SYNCING || (phase == Phase.STABLE && !id.equals(leaderId)))) {
                return completedFuture(new Joined(id, describe()));
            }
        }
        Member member = members.computeIfAbsent(id, given -> new Member(given, join));
        member.interrupt(new RebalanceInProgressException("The member has joined again."), now);
        member.join = join;
        if (phase == Phase.EMPTY) {
            phase = Phase.JOINING;
            isGathering = true;
            phaseEndNanos = now + delay.toNanos();
        }
        beginRebalance();
        CompletableFuture<Joined> answer = new CompletableFuture<>();
        member.joining = answer;
        tick();
        return answer;
    }

    /** Gives the member's assignment, once the leader has brought everyone's. */
    public CompletableFuture<ByteBuffer> sync(
            String memberId, @Nullable String instanceId, int ofGeneration, Map<String, ByteBuffer> assignments) {
        heartbeat(memberId, instanceId, ofGeneration);
        Member member = member(memberId, instanceId);
        if (phase == Phase.STABLE) {
            return completedFuture(member.assignment);
        }
        requireRoom(
                assignments.values().stream().mapToLong(ByteBuffer::remaining).sum());
        CompletableFuture<ByteBuffer> answer = requireNonNullElseGet(member.syncing, CompletableFuture::new);
        member.syncing = answer;
        if (memberId.equals(leaderId)) {
            phase = Phase.STABLE;
            for (Member each : members.values()) {
                each.assignment = assignments.getOrDefault(each.id, Member.NOTHING);
                each.heardNanos = nanoClock.getAsLong();
                Optional.ofNullable(each.syncing).ifPresent(waiting -> waiting.complete(each.assignment));
                each.syncing = null;
            }
        }
        return answer;
    }

    public void heartbeat(String memberId, @Nullable String instanceId, int ofGeneration) {
        requireCurrent(memberId, instanceId, ofGeneration, Phase.JOINING);
    }

    /** A client outside the group, which names no generation, may commit only while the group is empty. */
    public void requireMayCommit(String memberId, @Nullable String instanceId, int ofGeneration) {
        if (ofGeneration >= 0 || !members.isEmpty()) {
            requireCurrent(memberId, instanceId, ofGeneration, Phase.SYNCING);
        }
    }

    public void leave(String memberId) {
        if (offers.remove(memberId) == null) {
            remove(member(memberId, null), new UnknownMemberIdException("The member has left."));
            tick();
        }
    }

    public Generation describe() {
        return new Generation(
                phase,
                generation,
                members.values().stream()
                        .map(member -> member.join.protocolType())
                        .findFirst()
                        .orElse("consumer"),
                protocol,
                leaderId,
                members.values().stream().map(member -> member.view(protocol)).toList());
    }

    /** Removes the members that have fallen silent, and moves a rebalance on if it is complete or its time is up. */
    void tick() {
        long now = nanoClock.getAsLong();
        offers.values().removeIf(lapse -> now - lapse > 0);
        boolean isOverdue = now - phaseEndNanos >= 0;
        removeAll(member -> member.isSilent(now)
                || (isOverdue && phase == Phase.JOINING && member.joining == null)
                || (isOverdue && phase == Phase.SYNCING && member.id.equals(leaderId)));
        if (phase == Phase.JOINING
                && (isOverdue || !isGathering)
                && members.values().stream().allMatch(member -> member.joining != null)) {
            endJoining(now);
        }
    }

    int size() {
        return members.size();
    }

    long heapBytes() {
        return (long) offers.size() * OFFER_BYTES
                + members.values().stream()
                        .mapToLong(member -> member.join.heapBytes() + member.assignment.remaining())
                        .sum();
    }

    private void beginRebalance() {
        if (phase != Phase.JOINING) {
            long now = nanoClock.getAsLong();
            members.values()
                    .forEach(member -> member.interrupt(
                            new RebalanceInProgressException("The group's members have changed."), now));
            enter(Phase.JOINING, now);
        }
    }

    private void endJoining(long now) {
        enter(Phase.SYNCING, now);
        generation++;
        Member leader =
                members.getOrDefault(leaderId, members.values().iterator().next());
        leaderId = leader.id;
        protocol = leader.join.protocols().keySet().stream()
                .filter(name -> isSupportedByAll(name, member -> true))
                .findFirst()
                .orElseThrow();
        members.values().forEach(member -> member.assignment = Member.NOTHING);
        Generation joined = describe();
        for (Member member : members.values()) {
            requireNonNull(member.joining).complete(new Joined(member.id, joined));
            member.joining = null;
            member.heardNanos = now;
        }
    }

    private void enter(Phase next, long now) {
        phase = next;
        isGathering = false;
        phaseEndNanos = now
                + members.values().stream()
                        .mapToLong(member -> member.join.rebalanceTimeout().toNanos())
                        .max()
                        .orElse(0);
    }

    private void removeAll(Predicate<Member> isGone) {
        members.values().stream()
                .filter(isGone)
                .toList()
                .forEach(member -> remove(member, new UnknownMemberIdException("The member was silent for too long.")));
    }

    private void remove(Member member, ApiException reason) {
        members.remove(member.id);
        member.interrupt(reason, nanoClock.getAsLong());
        if (members.isEmpty()) {
            phase = Phase.EMPTY;
        } else {
            beginRebalance();
        }
    }

    private void requireFit(Join join) {
        if (join.sessionTimeout().compareTo(MIN_SESSION) < 0
                || join.sessionTimeout().compareTo(MAX_SESSION) > 0) {
            throw new InvalidSessionTimeoutException("session.timeout.ms must be from one second to 30 minutes.");
        }
        Predicate<Member> isOther = member -> !member.id.equals(join.memberId())
                && (join.instanceId() == null || !join.instanceId().equals(member.join.instanceId()));
        if (join.protocols().keySet().stream().noneMatch(name -> isSupportedByAll(name, isOther))
                || members.values().stream()
                        .filter(isOther)
                        .anyMatch(member -> !member.join.protocolType().equals(join.protocolType()))) {
            throw new InconsistentGroupProtocolException(
                    "The consumer has no assignor in common with the group's members.");
        }
        Member known = members.get(join.memberId());
        requireRoom(join.heapBytes() - (known == null ? 0 : known.join.heapBytes()));
    }

    private void requireRoom(long bytes) {
        if (bytes > 0 && !hasRoom.test(bytes)) {
            throw new GroupMaxSizeReachedException("The members of all groups take all the memory that they may.");
        }
    }

    private boolean isSupportedByAll(String name, Predicate<Member> counts) {
        return members.values().stream()
                .filter(counts)
                .allMatch(member -> member.join.protocols().containsKey(name));
    }

    private void requireCurrent(String memberId, @Nullable String instanceId, int ofGeneration, Phase refused) {
        Member member = member(memberId, instanceId);
        if (ofGeneration != generation) {
            throw new IllegalGenerationException("The group has a newer generation.");
        }
        member.heardNanos = nanoClock.getAsLong();
        if (phase == refused) {
            throw new RebalanceInProgressException("The group is rebalancing.");
        }
    }

    private Member member(String id, @Nullable String instanceId) {
        if (holderOf(instanceId).filter(holder -> !holder.id.equals(id)).isPresent()) {
            throw new FencedInstanceIdException("Another consumer has this group.instance.id.");
        }
        return Optional.ofNullable(members.get(id))
                .orElseThrow(() -> new UnknownMemberIdException("The group has no such member."));
    }

    private Optional<Member> holderOf(@Nullable String instanceId) {
        return instanceId == null
                ? Optional.empty()
                : members.values().stream()
                        .filter(member -> instanceId.equals(member.join.instanceId()))
                        .findFirst();
    }
}
