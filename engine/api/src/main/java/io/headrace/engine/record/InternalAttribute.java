package io.headrace.engine.record;

import org.jspecify.annotations.Nullable;

/** The read-only attributes that say where a record has been. They are derived when asked for. */
public enum InternalAttribute {
    STAGE_CREATOR("stageCreator"),
    SOURCE_ID("sourceId"),
    STAGES_PATH("stagesPath"),
    TRACKING_ID("trackingId"),
    PREVIOUS_TRACKING_ID("previousTrackingId");

    private final String key;

    InternalAttribute(String key) {
        this.key = key;
    }

    public String key() {
        return key;
    }

    public @Nullable String of(RecordView record) {
        return switch (this) {
            case STAGE_CREATOR -> record.creator();
            case SOURCE_ID -> record.sourceId();
            case STAGES_PATH -> record.stagesPath();
            case TRACKING_ID -> record.sourceId() + "::" + record.stagesPath();
            case PREVIOUS_TRACKING_ID -> record.previousTrackingId();
        };
    }
}
