(* The PLC's side of the inkwatch handshake, for trigger = "plc" and "camera".
   Its syntax is checked; it has not been compiled or run on a PLC. See docs/function-block.md.

   Call it once every scan. Do not make the instance RETAIN: a start must forget every pass. *)
FUNCTION_BLOCK FB_Inkwatch
VAR_INPUT
    Job : INT;                          (* The job that the goods need. *)
    PartInView : BOOL;                  (* Rises once a part, and falls while a frame still shows it. *)
    Advance : BOOL;                     (* Rises each time the line has moved one step. *)
    StepsToEjector : INT;               (* 1 to MAX_STEPS. *)
    RejectsToStop : INT := 5;           (* This many in a row stop the line. At least 1. *)
    Resume : BOOL;                      (* Rises to lift the stop, and to ask for the job again. *)
    Lot : INT;
    Position : INT;
    ExchangeDone : BOOL;                (* For one scan: the request got its reply. *)
    ExchangeFailed : BOOL;              (* For one scan: it got an exception, or timed out. *)
    Status : ARRAY[100..115] OF INT;    (* The reply to the read, whole when ExchangeDone comes. *)
END_VAR
VAR_OUTPUT
    WriteRequest : BOOL;                (* Rises to ask for function 16 with Commands. *)
    ReadRequest : BOOL;                 (* Rises to ask for function 3 or 4 into Status. *)
    Commands : ARRAY[0..5] OF INT;      (* Steady while WriteRequest is TRUE. *)
    Ready : BOOL;                       (* The box is alive, and ready with Job. *)
    Confirmed : BOOL;                   (* The box has the number of the part in view. *)
    Keep : BOOL;                        (* The part at the ejector has passed. *)
    Eject : BOOL := TRUE;               (* There is, or may be, a part there that has not. *)
    LineMayRun : BOOL;
    RejectsInARow : INT;
    LastReason : INT;                   (* Of the last result that was no pass. *)
    Fault : INT;
END_VAR
VAR CONSTANT
    REG_PART_ID : INT := 0;
    REG_ACK_ID : INT := 1;
    REG_JOB_REQUEST : INT := 2;
    REG_PLC_HEARTBEAT : INT := 3;
    REG_LOT : INT := 4;
    REG_POSITION : INT := 5;
    REG_MAP_VERSION : INT := 100;
    REG_STATE : INT := 101;
    REG_HEARTBEAT : INT := 102;
    REG_JOB : INT := 104;
    REG_RESULT_ID : INT := 105;
    REG_VERDICT : INT := 106;
    REG_REASON : INT := 107;
    REG_RESULT_JOB : INT := 109;
    REG_FAULT : INT := 111;

    MAP_VERSION : INT := 1;
    MAX_VALUE : INT := 32767;
    STATE_READY : INT := 1;
    STATE_WAITING_FOR_RESET : INT := 4;
    VERDICT_PASS : INT := 1;

    MAX_STEPS : INT := 255;
    SILENCE : TIME := T#1500MS;         (* Three times the longest pause of the box's heartbeat. *)

    (* What a step holds. At a start, any step may hold a part that nobody has seen. *)
    STEP_UNKNOWN : INT := 0;
    STEP_EMPTY : INT := 1;
    STEP_REJECT : INT := 2;
    STEP_PASS : INT := 3;
END_VAR
VAR
    (* The shift register. Step 0 is at the camera. *)
    Holds : ARRAY[0..255] OF INT;
    Number : ARRAY[0..255] OF INT;      (* 0 once no result can clear the part. *)
    ExpectedJob : ARRAY[0..255] OF INT;
    WasConfirmed : ARRAY[0..255] OF BOOL;

    ResetDue : BOOL := TRUE;
    RetryJob : BOOL;
    ReadIsNext : BOOL;
    LastNumber : INT;
    NumberInView : INT;
    ResultToAck : INT;
    LastHeartbeat : INT;
    HeartbeatMoved : BOOL;
    BoxIsReady : BOOL;
    BoxJob : INT;
    SettingsAreValid : BOOL;
    Stopped : BOOL;
    Arrival : R_TRIG;
    Movement : R_TRIG;
    Resumption : R_TRIG;
    Silent : TON;
    i : INT;
END_VAR

Arrival(CLK := PartInView);
Movement(CLK := Advance);
Resumption(CLK := Resume);
SettingsAreValid := Job >= 1 AND StepsToEjector >= 1 AND StepsToEjector <= MAX_STEPS
    AND RejectsToStop >= 1;

IF NOT PartInView THEN
    NumberInView := 0;
    Confirmed := FALSE;
END_IF;

IF Resumption.Q THEN
    Stopped := FALSE;
    RejectsInARow := 0;
    RetryJob := TRUE;
END_IF;

(* The line moves. What reaches the ejector is final: a later pass changes nothing. *)
IF Movement.Q THEN
    FOR i := MAX_STEPS TO 1 BY -1 DO
        Holds[i] := Holds[i - 1];
        Number[i] := Number[i - 1];
        ExpectedJob[i] := ExpectedJob[i - 1];
        WasConfirmed[i] := WasConfirmed[i - 1];
    END_FOR;
    Holds[0] := STEP_EMPTY;
    Number[0] := 0;
    WasConfirmed[0] := FALSE;

    IF SettingsAreValid THEN
        Keep := Holds[StepsToEjector] = STEP_PASS;
        Eject := NOT Keep AND Holds[StepsToEjector] <> STEP_EMPTY;
        IF Keep THEN
            RejectsInARow := 0;
        ELSIF Holds[StepsToEjector] = STEP_REJECT AND RejectsInARow < MAX_VALUE THEN
            RejectsInARow := RejectsInARow + 1;
        END_IF;
        Stopped := Stopped OR RejectsInARow >= RejectsToStop;
    END_IF;
END_IF;

(* A part enters as a reject. *)
IF Arrival.Q THEN
    IF Holds[0] = STEP_REJECT OR Holds[0] = STEP_PASS THEN
        (* Two parts in one step: Advance may be dead, and with it the ejector. *)
        Stopped := TRUE;
    ELSIF Holds[0] = STEP_EMPTY AND NOT ResetDue THEN
        LastNumber := (LastNumber MOD MAX_VALUE) + 1;
        NumberInView := LastNumber;
    END_IF;
    Holds[0] := STEP_REJECT;
    Number[0] := NumberInView;
    ExpectedJob[0] := Job;
    WasConfirmed[0] := FALSE;
END_IF;

(* One request is open at a time, so no read from before a reset is taken for one after it. *)
HeartbeatMoved := FALSE;
IF WriteRequest THEN
    IF ExchangeDone AND NOT ExchangeFailed THEN
        ResetDue := FALSE;
        RetryJob := RetryJob AND Commands[REG_JOB_REQUEST] <> 0;
        IF NumberInView <> 0 AND Commands[REG_PART_ID] = NumberInView THEN
            Confirmed := TRUE;
            FOR i := 0 TO MAX_STEPS DO
                WasConfirmed[i] := WasConfirmed[i] OR Number[i] = NumberInView;
            END_FOR;
        END_IF;
    END_IF;
    WriteRequest := NOT (ExchangeDone OR ExchangeFailed);

ELSIF ReadRequest THEN
    IF ExchangeDone AND NOT ExchangeFailed AND Status[REG_MAP_VERSION] = MAP_VERSION THEN
        HeartbeatMoved := Status[REG_HEARTBEAT] <> LastHeartbeat;
        LastHeartbeat := Status[REG_HEARTBEAT];
        BoxIsReady := Status[REG_STATE] = STATE_READY;
        BoxJob := Status[REG_JOB];
        Fault := Status[REG_FAULT];
        ResultToAck := Status[REG_RESULT_ID];

        IF Status[REG_STATE] = STATE_WAITING_FOR_RESET THEN
            (* The box has restarted. Parts without a pass stay rejects, and are not sent again. *)
            ResetDue := TRUE;
            NumberInView := 0;
            Confirmed := FALSE;
            FOR i := 0 TO MAX_STEPS DO
                Number[i] := 0;
            END_FOR;
        ELSIF ResultToAck <> 0 THEN
            IF Status[REG_VERDICT] <> VERDICT_PASS THEN
                LastReason := Status[REG_REASON];
            END_IF;
            FOR i := 0 TO MAX_STEPS DO
                IF Number[i] = ResultToAck THEN
                    IF Status[REG_VERDICT] = VERDICT_PASS AND WasConfirmed[i]
                        AND Status[REG_RESULT_JOB] = ExpectedJob[i] THEN
                        Holds[i] := STEP_PASS;
                    ELSE
                        Holds[i] := STEP_REJECT;
                    END_IF;
                END_IF;
            END_FOR;
        END_IF;
    END_IF;
    ReadRequest := NOT (ExchangeDone OR ExchangeFailed);

(* A number that waits goes first, and so does the reset. *)
ELSIF ReadIsNext AND NOT ResetDue AND (NumberInView = 0 OR Confirmed) THEN
    ReadRequest := TRUE;
    ReadIsNext := FALSE;

ELSE
    IF ResetDue THEN
        Commands[REG_PART_ID] := 0;
        ResultToAck := 0;
    ELSIF NumberInView <> 0 THEN
        Commands[REG_PART_ID] := NumberInView;
    END_IF;
    Commands[REG_ACK_ID] := ResultToAck;
    (* The box refuses a whole request for one negative value. *)
    Commands[REG_JOB_REQUEST] := MAX(Job, 0);
    IF RetryJob THEN
        Commands[REG_JOB_REQUEST] := 0;
    END_IF;
    Commands[REG_PLC_HEARTBEAT] := (Commands[REG_PLC_HEARTBEAT] MOD MAX_VALUE) + 1;
    Commands[REG_LOT] := MAX(Lot, 0);
    Commands[REG_POSITION] := MAX(Position, 0);
    WriteRequest := TRUE;
    ReadIsNext := TRUE;
END_IF;

Silent(IN := NOT HeartbeatMoved, PT := SILENCE);
Ready := BoxIsReady AND BoxJob = Job AND NOT ResetDue AND NOT Silent.Q;
LineMayRun := SettingsAreValid AND NOT Stopped;
IF NOT SettingsAreValid THEN
    Keep := FALSE;
    Eject := TRUE;
END_IF;
END_FUNCTION_BLOCK
