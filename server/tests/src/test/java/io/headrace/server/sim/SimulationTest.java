package io.headrace.server.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulationTest {
    private static final int QUICK_SEEDS = 100;

    @Test
    void aQuickSetOfSeedsPassesAndMeetsEveryKindOfFault() throws IOException {
        Set<String> met = new HashSet<>();
        for (int seed = 0; seed < QUICK_SEEDS; seed++) {
            met.addAll(Simulation.run(seed, Flaw.NONE).keySet());
        }
        assertThat(met)
                .contains(
                        "power cuts",
                        "kills",
                        "failed syncs",
                        "writes to a full disk",
                        "requests refused",
                        "clock steps",
                        "deliveries by several workers",
                        "removals");
    }

    @Test
    void aSeedTellsTheSameStoryEachTime() throws IOException {
        for (int seed = 0; seed < 10; seed++) {
            assertThat(Simulation.run(seed, Flaw.NONE)).isEqualTo(Simulation.run(seed, Flaw.NONE));
        }
    }

    @ParameterizedTest
    @EnumSource(value = Flaw.class, mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void catchesAPlantedFlawAndNamesTheSeed(Flaw flaw) {
        assertThatThrownBy(() -> {
                    for (int seed = 0; seed < QUICK_SEEDS; seed++) {
                        Simulation.run(seed, flaw);
                    }
                })
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("bin/simulate 1 ");
    }
}
