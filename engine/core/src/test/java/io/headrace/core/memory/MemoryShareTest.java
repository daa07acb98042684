package io.headrace.core.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MemoryShareTest {
    private final AtomicLong nanos = new AtomicLong();
    private final MemoryShare share = new MemoryShare(100, nanos::get);
    private final List<String> called = new ArrayList<>();
    private final MemoryShare.Lease first = share.lease(() -> called.add("first"));
    private final MemoryShare.Lease second = share.lease(() -> called.add("second"));
    private final MemoryShare.Lease third = share.lease(() -> called.add("third"));

    @Test
    void spareBytesLeaveHalfFreeAndOthersFillTheShare() {
        assertThat(first.tryTakeSpare(50)).isTrue();
        assertThat(second.tryTakeSpare(1)).isFalse();
        assertThat(second.tryTake(51)).isFalse();
        assertThat(second.tryTake(50)).isTrue();
    }

    @Test
    void aRequestOverTheWholeShareIsMetInItsTurnAndIsNotOvertaken() {
        first.take(10);
        assertThat(second.takeInTurn(500)).isFalse();
        assertThat(third.takeInTurn(1)).isFalse();
        assertThat(first.tryTake(1)).isFalse();

        first.giveBack(10);
        assertThat(second.takeInTurn(500)).isTrue();
        assertThat(third.takeInTurn(1)).isFalse();
        second.close();

        assertThat(called).startsWith("second", "third");
        assertThat(third.takeInTurn(1)).isTrue();
        assertThat(share.usedBytes()).isOne();
    }

    @Test
    void aUserAloneGetsNoMoreOnceItHasTheWholeShare() {
        assertThat(first.tryTake(500)).isTrue();
        assertThat(first.tryTake(1)).isFalse();
    }

    @Test
    void aHolderKeepsOthersWaitingOnlyUntilItHasStalled() {
        first.take(100);
        nanos.set(MemoryShare.STALLED_NANOS - 1);
        assertThat(second.takeInTurn(1)).isFalse();

        nanos.incrementAndGet();

        assertThat(second.takeInTurn(1)).isTrue();
    }
}
