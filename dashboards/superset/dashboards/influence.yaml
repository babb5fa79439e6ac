dashboard_title: Who to reach, and with what
slug: influence
published: true
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID:
    id: ROOT_ID
    type: ROOT
    children: [GRID_ID]
  GRID_ID:
    id: GRID_ID
    type: GRID
    parents: [ROOT_ID]
    children: [ROW-1, ROW-2]
  ROW-1:
    id: ROW-1
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-reach, CHART-auc, CHART-auc_content_blind]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-reach:
    id: CHART-reach
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 1, uuid: 139c54d8-8c10-55c9-8ef6-8b5a3e668a8f, width: 4, height: 20}
  CHART-auc:
    id: CHART-auc
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 2, uuid: fc5c3527-f37a-5b70-ae2e-477950918905, width: 4, height: 20}
  CHART-auc_content_blind:
    id: CHART-auc_content_blind
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 3, uuid: 1a2600b9-297a-54f4-bd41-3298c03116c6, width: 4, height: 20}
  ROW-2:
    id: ROW-2
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-gain_curve, CHART-top_seeds]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-gain_curve:
    id: CHART-gain_curve
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-2]
    children: []
    meta: {chartId: 4, uuid: f6521ec3-458c-5a7d-a57f-c238df8feb05, width: 7, height: 54}
  CHART-top_seeds:
    id: CHART-top_seeds
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-2]
    children: []
    meta: {chartId: 5, uuid: 9b999c92-2c23-5df4-8d80-e0254faf318d, width: 5, height: 54}
metadata:
  cross_filters_enabled: false
  native_filter_configuration:
  - id: NATIVE_FILTER-seeds
    name: Seeds
    type: NATIVE_FILTER
    filterType: filter_select
    description: Type a comma after each id. Leave empty for the top three seeds.
    targets:
    - datasetUuid: 0cbcec52-8e5c-50f8-b338-4f78d0dc2018
      column: {name: seed}
    controlValues: {multiSelect: true, searchAllOptions: true, sortAscending: false}
    sortMetric: followers
    defaultDataMask:
      extraFormData: {}
      filterState: {}
      ownState: {}
    cascadeParentIds: []
    scope:
      rootPath: [ROOT_ID]
      excluded: [2, 3, 5]
uuid: bc1f31fb-8bed-5fc3-883d-6252e4a7b56e
version: 1.0.0
