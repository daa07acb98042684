package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import java.util.Collection;

/** A {@code split} stage that takes maps, or that puts an element or its name at a path of its own. For one thread. */
final class Pivot implements Stage {
    private final Split.Config config;
    private final FieldPath place;
    private final FlowRecord child;
    private final Value name = new Value();

    Pivot(Split.Config config, Route route) {
        this.config = config;
        this.place = config.into() != null ? config.into() : config.keepParent() ? config.field() : FieldPath.ROOT;
        this.child = new FlowRecord(route);
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        FieldTree tree = new FieldTree(record.fields());
        FieldNode list = tree.find(config.field());
        if (list == null || !(list.isList() || (config.maps() && list.isMap()))) {
            throw Split.notAList(config);
        }
        Collection<FieldNode> elements = list.children();
        if (!config.keepParent()) {
            tree.root().remove();
        } else if (config.into() == null) {
            list.become(FieldNode.blank(tree));
        } else if (!config.keepList()) {
            list.remove();
        }
        Fields around = new Fields();
        around.load().append("null");
        tree.copy(tree.root(), around, FieldPath.ROOT);
        int ordinal = 0;
        for (FieldNode element : elements) {
            Fields fields = child.derive(record, ordinal++);
            fields.rebuild().append(around.json());
            fields.notes().putAll(around.notesBelow(FieldPath.ROOT, FieldPath.ROOT));
            try {
                tree.copy(element, fields, place);
                if (config.nameInto() != null) {
                    fields.set(
                            config.nameInto(),
                            element.index() < 0 ? name.set(element.name()) : name.setWhole(element.index()));
                }
            } catch (RecordFault fault) {
                out.reject(child, fault);
                continue;
            }
            out.emitDerived(child);
        }
    }
}
