package io.headrace.engine.record;

import io.headrace.engine.value.Value;
import java.util.stream.Stream;

/** What a change did to its table. The names are stored in the journal. */
public enum Operation {
    INSERT(1),
    DELETE(2),
    UPDATE(3),
    TRUNCATE(100),
    /** A row of a full load, which reads as an INSERT. */
    LOAD(1);

    /** The attribute that targets obey. */
    public static final AttributeName ATTRIBUTE = new AttributeName("sdc.operation.type");

    private final String code;

    Operation(int code) {
        this.code = Integer.toString(code);
    }

    /** Its {@code sdc.operation.type}. */
    public String code() {
        return code;
    }

    /** Its {@code Q_H_OPERATION}. */
    public String header() {
        return this == LOAD ? INSERT.name() : name();
    }

    /** What the source said of this record or, if it is no change record, what its attribute says. */
    public static Operation of(FlowRecord record, Value scratch) {
        String said = record.attributes().own().get(ChangeHeader.Q_H_OPERATION.storedName());
        if (said != null) {
            return valueOf(said);
        }
        String code = record.attribute(ATTRIBUTE, scratch).string().strip();
        return Stream.of(values())
                .filter(each -> each.code.equals(code))
                .findFirst()
                .orElse(INSERT);
    }
}
