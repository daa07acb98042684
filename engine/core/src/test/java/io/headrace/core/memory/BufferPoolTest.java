package io.headrace.core.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class BufferPoolTest {
    @Test
    void keepsAQuarterOfTheBudgetForSmallBodies() {
        try (BufferPool pool = new BufferPool(8 << 20)) {
            UnsafeBuffer large = pool.borrow(6 << 20);
            assertThatThrownBy(() -> pool.borrow((1 << 20) + 1)).hasMessageContaining("limits.inFlightBytes");
            List<UnsafeBuffer> small = List.of(pool.borrow(1 << 20), pool.borrow(1 << 20));
            assertThatThrownBy(() -> pool.borrow(1)).hasMessageContaining("limits.inFlightBytes");

            pool.giveBack(large);
            small.forEach(pool::giveBack);
            assertThat(pool.lentBytes()).isZero();
        }
    }
}
