package io.headrace.plugins.stages;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Lane;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Evaluator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends each record down every lane whose condition it meets. */
public final class Router extends BuiltIn<Router.Config> {
    /** The config of a {@code route} stage. */
    public record Config(
            @Setting(
                    doc =
                            "A condition for each lane, by the lane's name. A record that meets several is copied into each.")
            Map<String, Condition> lanes,

            @Setting(
                    doc = "The lane for the records that meet no condition. Left out, they go on in no lane.",
                    optional = true)
            @Nullable
            String otherwise) {
        public Config {
            if (lanes.isEmpty()) {
                throw new IllegalArgumentException("'lanes' is required. Give at least one lane a condition.");
            }
        }
    }

    public Router() {
        super(
                "route",
                Config.class,
                "Sends each record down every lane whose condition it meets. Later steps choose with 'lane'.");
    }

    @Override
    public Lanes lanes(Config config) {
        return new Lanes(
                Stream.concat(config.lanes().keySet().stream(), Stream.ofNullable(config.otherwise()))
                        .toList(),
                List.of());
    }

    @Override
    public Optional<String> selection(Config config) {
        return Optional.of(config.lanes().values().stream()
                .map(each -> each.expression().toString())
                .collect(Collectors.joining(" ")));
    }

    @Override
    public Stage create(Config config, Route route) {
        Evaluator[] conditions =
                config.lanes().values().stream().map(Condition::compile).toArray(Evaluator[]::new);
        FlowRecord copy = new FlowRecord(route);
        return new Stage() {
            private List<Lane> lanes = List.of();
            private Lane otherwise = record -> record;

            @Override
            public void open(StageContext context) {
                lanes = config.lanes().keySet().stream().map(context::lane).toList();
                otherwise = config.otherwise() == null ? otherwise : context.lane(config.otherwise());
            }

            @Override
            public void onRecord(FlowRecord record, Output out) {
                long met = 0;
                for (int i = 0; i < conditions.length; i++) {
                    met |= conditions[i].test(record) ? 1L << i : 0;
                }
                if (Long.bitCount(met) <= 1) {
                    out.emit((met == 0 ? otherwise : lanes.get(Long.numberOfTrailingZeros(met))).admit(record));
                    return;
                }
                for (; met != 0; met &= met - 1) {
                    int lane = Long.numberOfTrailingZeros(met);
                    out.emitDerived(lanes.get(lane).admit(copy.deriveCopy(record, lane)));
                }
            }
        };
    }
}
