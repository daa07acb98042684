package io.headrace.server.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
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
                        Simulation.SHARED_DELIVERIES,
                        "removals",
                        "rewrites",
                        "expiries by stream",
                        "erases",
                        "erases resumed",
                        "migrations");
    }

    @Test
    void aSeedTellsTheSameStoryWithOneTwoAndEightWorkers() throws IOException {
        for (int seed = 0; seed < 16; seed += 2) {
            Set<Map<String, Integer>> stories = new HashSet<>();
            for (int workers : new int[] {1, 2, 8}) {
                Map<String, Integer> story = Simulation.run(seed, workers, Flaw.NONE);
                story.remove(Simulation.SHARED_DELIVERIES);
                stories.add(story);
            }
            assertThat(stories).as("seed %d", seed).hasSize(1);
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
