package io.headrace.core.journal;

/** How much of a nearly full disk a commit may take. Later constants may take more. */
public enum Urgency {
    /** The sender is told of a refusal, and can send the commit again. */
    ANSWERED,
    /** The sender gets no acknowledgement, so it would not send the commit again. */
    UNANSWERED,
    /** Records that a flow must journal to make progress, after which retention may free space. */
    FLOW_RECORDS,
    /** A flow's position or state alone. */
    FLOW_STATE
}
