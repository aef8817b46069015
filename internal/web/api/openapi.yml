openapi: 3.0.3
info:
  title: docket
  version: "1"
  description: >-
    The desk for programs. A viewer may GET, and a triager may also POST. Without the confidential grant,
    confidential cases are absent from every answer. Titles, bodies, evidence and logs are outside text:
    escape them for wherever they go. Answers may gain fields.
security:
  - token: []

paths:
  /api/v1/openapi.json:
    get:
      operationId: getContract
      summary: This document
      responses:
        "200":
          description: The document.
          content:
            application/json:
              schema: {type: object}
        "401": {$ref: "#/components/responses/Stranger"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases:
    get:
      operationId: listCases
      summary: List and search cases, most urgent first
      parameters:
        - {$ref: "#/components/parameters/Search"}
        - {$ref: "#/components/parameters/Kind"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Offset"}
        - {name: state, in: query, schema: {type: string, default: open}, description: "A state, or all."}
      responses:
        "200":
          description: A stretch of the matches.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Listing"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}:
    get:
      operationId: showCase
      summary: One case, with its log and effects
      parameters:
        - {$ref: "#/components/parameters/Case"}
      responses:
        "200":
          description: The case.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Case"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/counts:
    get:
      operationId: countCases
      summary: Count the cases by kind and state
      responses:
        "200":
          description: The counts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Counts"}
        "401": {$ref: "#/components/responses/Stranger"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/outbox:
    get:
      operationId: listOutbox
      summary: List the effects that wait or have failed, oldest first
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Offset"}
      responses:
        "200":
          description: A stretch of the effects.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Outbox"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/sources:
    get:
      operationId: listSources
      summary: Say how each source last fared
      responses:
        "200":
          description: The sources.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Sources"}
        "401": {$ref: "#/components/responses/Stranger"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/scope:
    get:
      operationId: judgeScope
      summary: Classify a description with the workspace's scope profile
      parameters:
        - {name: description, in: query, required: true, schema: {type: string}}
        - {name: cwe, in: query, schema: {type: array, items: {type: string, example: CWE-78}}}
      responses:
        "200":
          description: The verdict. Nothing is stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Judgement"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/packets/{format}:
    get:
      operationId: getPacket
      summary: The review packet of the ledger's findings
      description: This takes the confidential grant.
      parameters:
        - {name: format, in: path, required: true, schema: {type: string, enum: [markdown, html, sarif, csv, json, patch]}}
        - {name: cut, in: query, schema: {type: string, enum: [executive]}}
        - {name: finding, in: query, schema: {type: string}, description: The one finding to show.}
      responses:
        "200":
          description: The packet.
          content:
            text/markdown:
              schema: {type: string}
            text/html:
              schema: {type: string}
            application/sarif+json:
              schema: {type: object}
            text/csv:
              schema: {type: string}
            application/json:
              schema: {type: object}
            text/x-diff:
              schema: {type: string}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/export:
    get:
      operationId: exportCases
      summary: Stream the cases that match
      parameters:
        - {$ref: "#/components/parameters/Search"}
        - {$ref: "#/components/parameters/Kind"}
        - {name: state, in: query, schema: {type: string, default: all}, description: "A state, or all."}
        - {name: format, in: query, schema: {type: string, enum: [jsonl, csv, openvex], default: jsonl}}
        - {name: confidential, in: query, schema: {type: boolean, default: false}, description: Include confidential cases.}
        - {name: product, in: query, schema: {type: string}, description: The package URL that OpenVEX speaks of.}
        - {name: author, in: query, schema: {type: string}, description: The author of an OpenVEX document.}
      responses:
        "200":
          description: The export. If it fails midway, the connection is cut.
          content:
            application/jsonl:
              schema: {type: string}
            text/csv:
              schema: {type: string}
            application/json:
              schema: {type: object}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        default: {$ref: "#/components/responses/Failed"}

  /metrics:
    get:
      operationId: getMetrics
      summary: Gauges in Prometheus's text format
      responses:
        "200":
          description: The gauges.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Stranger"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/decide:
    post:
      operationId: decideCase
      summary: Record a decision
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [disposition]
              properties:
                disposition: {$ref: "#/components/schemas/Disposition"}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/reopen:
    post:
      operationId: reopenCase
      summary: Undo a decision, or pull a filtered or held case forward
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                text: {type: string, description: The reason.}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/justify:
    post:
      operationId: justifyCase
      summary: Record why the project is not affected by a case that is out of scope or invalid
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ground]
              properties:
                ground: {type: string, description: "One of OpenVEX's justifications, or none to withdraw it."}
                impact: {type: string, description: It is published with the ground.}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/note:
    post:
      operationId: addNote
      summary: Add a note to a case's log
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [text]
              properties:
                text: {type: string}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/assign:
    post:
      operationId: assignCase
      summary: Give a case an owner
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [owner]
              properties:
                owner: {type: string, description: "A name, me or none."}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/due:
    post:
      operationId: setDue
      summary: Set when a case needs an answer
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [due]
              properties:
                due: {type: string, description: "A date, an ISO 8601 time, a distance such as 4h or 3d, or none."}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/approve:
    post:
      operationId: approveCase
      summary: Send a case's proposed effects
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                text: {type: string, description: It replaces the draft.}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/override:
    post:
      operationId: overrideCase
      summary: Act on an issue or pull request otherwise than was suggested
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [action]
              properties:
                action: {type: string, enum: [respond, request_changes, approve, dispatch, escalate, close]}
                text: {type: string}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/reject:
    post:
      operationId: rejectCase
      summary: Discard a case's suggestion and its proposed effects
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/cases/{id}/reply:
    post:
      operationId: replyToCase
      summary: Post a text where the case came from
      parameters:
        - {$ref: "#/components/parameters/Case"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [text]
              properties:
                text: {type: string}
                version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/decisions:
    post:
      operationId: decideCases
      summary: Record one decision on several cases, or on none if any is refused
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [cases, disposition]
              properties:
                disposition: {$ref: "#/components/schemas/Disposition"}
                cases:
                  type: array
                  minItems: 1
                  maxItems: 500
                  items:
                    type: object
                    additionalProperties: false
                    required: [id]
                    properties:
                      id: {type: string}
                      version: {$ref: "#/components/schemas/Version"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Stale"}
        "413": {$ref: "#/components/responses/TooLarge"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/outbox/{id}/send:
    post:
      operationId: sendEffect
      summary: Approve an effect, and send all that are approved
      parameters:
        - {$ref: "#/components/parameters/Effect"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        default: {$ref: "#/components/responses/Failed"}

  /api/v1/outbox/{id}/discard:
    post:
      operationId: discardEffect
      summary: Give up on an effect that has not been sent
      parameters:
        - {$ref: "#/components/parameters/Effect"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "400": {$ref: "#/components/responses/Refused"}
        "401": {$ref: "#/components/responses/Stranger"}
        "403": {$ref: "#/components/responses/Forbidden"}
        default: {$ref: "#/components/responses/Failed"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: From "docket token create".}

  parameters:
    Case: {name: id, in: path, required: true, schema: {type: string}, description: "An id such as D-42, a ref or an alias, percent-encoded."}
    Effect: {name: id, in: path, required: true, schema: {type: string}, description: An id such as E-7.}
    Search: {name: q, in: query, schema: {type: string}, description: A search as "docket inbox" takes it.}
    Kind: {name: kind, in: query, schema: {$ref: "#/components/schemas/Kind"}}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
    Offset: {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}

  responses:
    Done:
      description: The change is stored. A send that it set off may still have failed, which that effect's state says.
      content: {application/json: {schema: {$ref: "#/components/schemas/Outcome"}}}
    Refused:
      description: The request cannot be carried out as it is.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Stranger:
      description: The token is missing, unknown, expired or revoked.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Forbidden:
      description: The token lacks the role or the confidential grant.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: There is no such case, or it is confidential.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Stale:
      description: The case is no longer at the given version. Nothing was saved.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The body is over 1 MiB.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Failed:
      description: The server failed, and its log has the cause.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Time: {type: string, format: date-time}
    Texts: {type: array, items: {type: string}}
    CaseID: {type: string, pattern: "^D-[0-9]+$"}
    Kind: {type: string, enum: [cve, issue, pr, report, disclosure, finding, lead]}
    State: {type: string, enum: [open, waiting, deferred, held, filtered, closed]}
    Version:
      type: integer
      description: It grows with each change. A request that gives one is refused if the case has moved on.
    Disposition:
      type: string
      description: >-
        in-scope-and-scheduled, in-scope-and-deferred-until-DATE, out-of-scope-because-CLAUSE, duplicate-of-ID,
        invalid-because-CLAUSE, risk-accepted-until-DATE, needs-info or fixed. A request may use a short form.
      example: defer 30d
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
    Row:
      type: object
      required: [id, kind, state, ref, title, severity, reasons, version, updated]
      properties:
        id: {$ref: "#/components/schemas/CaseID"}
        kind: {$ref: "#/components/schemas/Kind"}
        state: {$ref: "#/components/schemas/State"}
        ref: {type: string, description: The outside name.}
        aliases: {$ref: "#/components/schemas/Texts"}
        title: {type: string}
        severity: {type: string, enum: [unknown, none, low, medium, high, critical]}
        score: {type: number, description: A CVSS base score.}
        reasons: {$ref: "#/components/schemas/Texts"}
        exploited: {type: boolean}
        confidential: {type: boolean}
        owner: {type: string}
        due: {$ref: "#/components/schemas/Time"}
        overdue: {type: boolean}
        url: {type: string}
        version: {$ref: "#/components/schemas/Version"}
        updated: {$ref: "#/components/schemas/Time"}
        shape: {type: string}
        disposition: {$ref: "#/components/schemas/Disposition"}
        rejected: {type: boolean}
    Listing:
      type: object
      required: [cases, total]
      properties:
        cases: {type: array, items: {$ref: "#/components/schemas/Row"}}
        total: {type: integer}
        total_cut: {type: boolean, description: "Counting stopped at total, and there are more."}
        next_offset: {type: integer, description: It is absent after the last match.}
    Case:
      type: object
      required: [id, kind, state, ref, title, severity, reasons, version, created, updated, log, effects]
      properties:
        id: {$ref: "#/components/schemas/CaseID"}
        kind: {$ref: "#/components/schemas/Kind"}
        state: {$ref: "#/components/schemas/State"}
        ref: {type: string, description: The outside name.}
        aliases: {$ref: "#/components/schemas/Texts"}
        title: {type: string}
        severity: {type: string, enum: [unknown, none, low, medium, high, critical]}
        score: {type: number, description: A CVSS base score.}
        reasons: {$ref: "#/components/schemas/Texts"}
        exploited: {type: boolean}
        confidential: {type: boolean}
        owner: {type: string}
        due: {$ref: "#/components/schemas/Time"}
        overdue: {type: boolean}
        url: {type: string}
        version: {$ref: "#/components/schemas/Version"}
        updated: {$ref: "#/components/schemas/Time"}
        body: {type: string}
        likelihood: {type: number}
        created: {$ref: "#/components/schemas/Time"}
        evidence: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        suggestion: {$ref: "#/components/schemas/Suggestion"}
        decision: {$ref: "#/components/schemas/Decision"}
        log: {type: array, items: {$ref: "#/components/schemas/Event"}}
        effects: {type: array, items: {$ref: "#/components/schemas/Effect"}}
        cve: {$ref: "#/components/schemas/Detail"}
        issue: {$ref: "#/components/schemas/Detail"}
        report: {$ref: "#/components/schemas/Detail"}
        lead: {$ref: "#/components/schemas/Detail"}
        disclosure: {$ref: "#/components/schemas/Detail"}
        finding: {$ref: "#/components/schemas/Detail"}
    Detail: {type: object, description: "What only one kind of case has, as docket show --json gives it."}
    Reason:
      type: object
      required: [rule, text]
      properties:
        rule: {type: string}
        text: {type: string}
        quote: {type: string}
        matches: {$ref: "#/components/schemas/Texts"}
    Suggestion:
      type: object
      required: [by, text]
      properties:
        by: {type: string}
        text: {type: string}
        disposition: {$ref: "#/components/schemas/Disposition"}
        agent: {type: boolean, description: A coding agent proposed it.}
    Decision:
      type: object
      required: [disposition, by, at]
      properties:
        disposition: {$ref: "#/components/schemas/Disposition"}
        by: {type: string}
        at: {$ref: "#/components/schemas/Time"}
        quote: {type: string, description: The text that an out-of-scope ruling was made on.}
        justification: {$ref: "#/components/schemas/Justification"}
    Justification:
      type: object
      required: [ground, by, at]
      properties:
        ground:
          type: string
          enum:
            - component_not_present
            - vulnerable_code_not_present
            - vulnerable_code_not_in_execute_path
            - vulnerable_code_cannot_be_controlled_by_adversary
            - inline_mitigations_already_exist
        impact: {type: string}
        by: {type: string}
        at: {$ref: "#/components/schemas/Time"}
    Event:
      type: object
      required: [case, at, actor, type, text, state]
      properties:
        case: {$ref: "#/components/schemas/CaseID"}
        at: {$ref: "#/components/schemas/Time"}
        actor: {type: string}
        type: {type: string}
        text: {type: string}
        state: {$ref: "#/components/schemas/State"}
    Effect:
      type: object
      required: [id, key, state, action, created, updated]
      properties:
        id: {type: string, pattern: "^E-[0-9]+$"}
        key: {type: string}
        case: {$ref: "#/components/schemas/CaseID"}
        state: {type: string, enum: [proposed, approved, sending, sent, failed, unknown, discarded]}
        action: {$ref: "#/components/schemas/Action"}
        confidential: {type: boolean}
        approved_by: {type: string}
        attempts: {type: integer}
        retry_at: {$ref: "#/components/schemas/Time"}
        error: {type: string}
        result: {type: string}
        created: {$ref: "#/components/schemas/Time"}
        updated: {$ref: "#/components/schemas/Time"}
    Action:
      type: object
      required: [type, target]
      properties:
        type: {type: string}
        target: {type: string}
        title: {type: string}
        text: {type: string}
        labels: {$ref: "#/components/schemas/Texts"}
        params: {description: What only this type of action understands.}
    Outcome:
      type: object
      required: [cases, effects]
      properties:
        offered:
          type: array
          description: The effects that match a decision, and wait for approval.
          items: {$ref: "#/components/schemas/Effect"}
        cases: {type: array, items: {$ref: "#/components/schemas/Row"}}
        effects: {type: array, items: {$ref: "#/components/schemas/Effect"}}
    Outbox:
      type: object
      required: [effects, total]
      properties:
        effects: {type: array, items: {$ref: "#/components/schemas/Effect"}}
        total: {type: integer}
    Counts:
      type: object
      required: [total, counts]
      properties:
        total: {type: integer}
        counts:
          type: object
          description: By kind, then by state. What is absent is 0.
          additionalProperties: {type: object, additionalProperties: {type: integer}}
    Sources:
      type: object
      required: [sources]
      properties:
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
    Source:
      type: object
      required: [name]
      properties:
        name: {type: string}
        cursor: {$ref: "#/components/schemas/Time"}
        selection: {type: string}
        last_attempt: {$ref: "#/components/schemas/Time"}
        last_success: {$ref: "#/components/schemas/Time"}
        last_error: {type: string, description: It is absent if the last attempt succeeded.}
    Judgement:
      type: object
      required: [profile, candidate, shape, reasons]
      properties:
        profile: {type: string}
        candidate: {type: boolean}
        shape: {type: string}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        advice: {type: string}
