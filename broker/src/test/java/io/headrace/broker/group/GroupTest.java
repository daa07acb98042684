package io.headrace.broker.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.errors.GroupMaxSizeReachedException;
import org.apache.kafka.common.errors.IllegalGenerationException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.junit.jupiter.api.Test;

class GroupTest {
    private static final Duration SESSION = Duration.ofSeconds(10);
    private static final Duration REBALANCE = Duration.ofSeconds(60);

    private long nanos;
    private boolean hasRoom = true;
    private final Group group = new Group(() -> nanos, bytes -> hasRoom);

    @Test
    void membersThatJoinWithinTheDelayShareTheFirstGeneration() {
        var first = group.join(join("", "range"), Duration.ofSeconds(3));
        var second = group.join(join("", "sticky", "range"), Duration.ofSeconds(3));
        assertThat(first).isNotDone();

        pass(Duration.ofSeconds(3));

        Generation generation = second.getNow(null).generation();
        assertThat(generation.members()).hasSize(2);
        assertThat(generation.protocol()).isEqualTo("range");
        assertThat(generation.leaderId()).isEqualTo(first.getNow(null).memberId());
    }

    @Test
    void aSilentMemberIsRemovedAndCanNoLongerCommit() {
        List<String> ids = stableGroupOfTwo();
        pass(SESSION.dividedBy(2));
        group.heartbeat(ids.get(1), null, 2);
        pass(SESSION.dividedBy(2).plusMillis(1));

        assertThatThrownBy(() -> group.requireMayCommit(ids.get(0), null, 2))
                .isInstanceOf(UnknownMemberIdException.class);
        assertThatThrownBy(() -> group.heartbeat(ids.get(1), null, 2)).isInstanceOf(RebalanceInProgressException.class);
        group.requireMayCommit(ids.get(1), null, 2);
        assertThat(rejoin(ids.get(1)).getNow(null).generation().leaderId()).isEqualTo(ids.get(1));
        assertThatThrownBy(() -> group.requireMayCommit(ids.get(1), null, 2))
                .isInstanceOf(IllegalGenerationException.class);
    }

    @Test
    void aMemberThatSendsHeartbeatsButNeverRejoinsIsLeftOut() {
        List<String> ids = stableGroupOfTwo();
        var waiting = rejoin(ids.get(0));

        for (int second = 0; second < REBALANCE.toSeconds(); second++) {
            assertThatThrownBy(() -> group.heartbeat(ids.get(1), null, 2))
                    .isInstanceOf(RebalanceInProgressException.class);
            pass(Duration.ofSeconds(1));
        }

        assertThat(waiting.getNow(null).generation().members())
                .extracting(Generation.MemberView::id)
                .containsExactly(ids.get(0));
    }

    @Test
    void theOthersRejoinIfTheLeaderNeverAssigns() {
        List<String> ids = stableGroupOfTwo();
        var unused = rejoin(ids.get(0));
        var unusedToo = rejoin(ids.get(1));
        var waiting = group.sync(ids.get(1), null, 3, Map.of());

        pass(SESSION.plusMillis(1));

        assertThatThrownBy(() -> waiting.getNow(null)).hasCauseInstanceOf(RebalanceInProgressException.class);
        assertThat(group.size()).isOne();
    }

    @Test
    void whatDoesNotFitIsRefused() {
        stableGroupOfTwo();

        assertThatThrownBy(() -> group.join(join("", "other"), Duration.ZERO))
                .isInstanceOf(InconsistentGroupProtocolException.class);
        assertThatThrownBy(() -> group.requireMayCommit("", null, -1)).isInstanceOf(UnknownMemberIdException.class);
        hasRoom = false;
        assertThatThrownBy(() -> rejoin("")).isInstanceOf(GroupMaxSizeReachedException.class);
        assertThat(group.describe().phase()).isEqualTo(Group.Phase.STABLE);
    }

    /** The leader comes first, and the generation is 2. */
    private List<String> stableGroupOfTwo() {
        String leader = rejoin("").getNow(null).memberId();
        var other = rejoin("");
        var unused = rejoin(leader);
        assertThat(group.sync(leader, null, 2, Map.of())).isCompleted();
        return List.of(leader, other.getNow(null).memberId());
    }

    private CompletableFuture<Group.Joined> rejoin(String id) {
        return group.join(join(id, "range"), Duration.ZERO);
    }

    private void pass(Duration time) {
        nanos += time.toNanos();
        group.tick();
    }

    private static Join join(String id, String... assignors) {
        Map<String, ByteBuffer> protocols = new LinkedHashMap<>();
        List.of(assignors).forEach(name -> protocols.put(name, Member.NOTHING));
        return new Join(id, null, false, "client", "host", SESSION, REBALANCE, "consumer", protocols);
    }
}
