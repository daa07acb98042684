package io.headrace.core.stage;

import io.headrace.core.config.Component;
import io.headrace.core.config.StageConfig;
import io.headrace.engine.config.Described;
import io.headrace.engine.flow.Lane;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageContext;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import java.util.List;

/** Stands in for a stage that selects rows by their values, when too little of a row is known. It passes the row down every branch. */
final class EveryLane extends Described<StageType.Lanes> implements StageType<StageType.Lanes> {
    private EveryLane() {
        super("every-lane", StageType.Lanes.class, "");
    }

    static StageConfig inPlaceOf(StageConfig selection) {
        return new StageConfig(
                selection.name(),
                null,
                selection.lane(),
                null,
                null,
                List.of(),
                List.of(),
                new Component<>(new EveryLane(), selection.lanes()));
    }

    @Override
    public Lanes lanes(Lanes config) {
        return config;
    }

    @Override
    public Stage create(Lanes config, Route route) {
        FlowRecord copy = new FlowRecord(route);
        return new Stage() {
            private List<Lane> branches = List.of();

            @Override
            public void open(StageContext context) {
                branches = config.branches().stream().map(context::lane).toList();
            }

            @Override
            public void onRecord(FlowRecord record, Output out) {
                if (branches.isEmpty()) {
                    out.emit(record);
                }
                for (int i = 0; i < branches.size(); i++) {
                    out.emitDerived(branches.get(i).admit(copy.deriveCopy(record, i)));
                }
            }
        };
    }
}
