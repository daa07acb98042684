package io.headrace.plugins.iceberg.rows;

import java.util.List;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.types.Types;

/** Gives a table the partition fields of the config. Files that are already written keep their partitions. */
public final class Partitioning {
    private Partitioning() {}

    /** Adds the fields for which the table has a column. It removes other fields only if that is all of them. */
    public static void follow(Transaction transaction, List<PartitionTerm> terms) {
        Schema schema = transaction.table().schema();
        List<PartitionField> fields = transaction.table().spec().fields();
        List<PartitionTerm> usable =
                terms.stream().filter(term -> isUsable(term, schema)).distinct().toList();
        List<PartitionTerm> missing = usable.stream()
                .filter(term -> fields.stream().noneMatch(field -> term.describes(field, schema)))
                .toList();
        List<PartitionField> others = terms.isEmpty() || !usable.containsAll(terms)
                ? List.of()
                : fields.stream()
                        .filter(field -> terms.stream().noneMatch(term -> term.describes(field, schema)))
                        .toList();
        if (!missing.isEmpty() || !others.isEmpty()) {
            UpdatePartitionSpec update = transaction.updateSpec();
            others.forEach(field -> update.removeField(field.name()));
            missing.forEach(term -> update.addField(term.term()));
            update.commit();
        }
    }

    /** Whether a schema has the term's column, with a type that its transform takes. */
    public static boolean isUsable(PartitionTerm term, Schema schema) {
        Types.NestedField column = schema.asStruct().field(term.column());
        return column != null
                && column.type().isPrimitiveType()
                && term.transform().canTransform(column.type());
    }
}
