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
    children: [ROW-1, ROW-2, ROW-3, ROW-4]
  ROW-1:
    id: ROW-1
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-reach, CHART-influenced_share, CHART-auc, CHART-auc_content_blind]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-reach:
    id: CHART-reach
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 1, uuid: 139c54d8-8c10-55c9-8ef6-8b5a3e668a8f, width: 3, height: 20}
  CHART-auc:
    id: CHART-auc
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 2, uuid: fc5c3527-f37a-5b70-ae2e-477950918905, width: 3, height: 20}
  CHART-auc_content_blind:
    id: CHART-auc_content_blind
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 3, uuid: 1a2600b9-297a-54f4-bd41-3298c03116c6, width: 3, height: 20}
  CHART-influenced_share:
    id: CHART-influenced_share
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 6, uuid: 40029a3b-a26a-5928-a296-5b04da81c502, width: 3, height: 20}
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
    meta: {chartId: 4, uuid: f6521ec3-458c-5a7d-a57f-c238df8feb05, width: 7, height: 50}
  CHART-top_seeds:
    id: CHART-top_seeds
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-2]
    children: []
    meta: {chartId: 5, uuid: 9b999c92-2c23-5df4-8d80-e0254faf318d, width: 5, height: 50}
  ROW-3:
    id: ROW-3
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-live_curve, CHART-live_forecast]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-live_curve:
    id: CHART-live_curve
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-3]
    children: []
    meta: {chartId: 7, uuid: 119ba81a-4cb1-5681-bcb3-8d8686086581, width: 7, height: 46}
  CHART-live_forecast:
    id: CHART-live_forecast
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-3]
    children: []
    meta: {chartId: 8, uuid: 9b4b9636-f47d-5cf5-a935-869db79c1c82, width: 5, height: 46}
  ROW-4:
    id: ROW-4
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-causes, CHART-leaderboard]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-causes:
    id: CHART-causes
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-4]
    children: []
    meta: {chartId: 9, uuid: d78f8d8d-fe5c-5687-b7a9-21c04262f3a2, width: 7, height: 50}
  CHART-leaderboard:
    id: CHART-leaderboard
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-4]
    children: []
    meta: {chartId: 10, uuid: a53bbd66-d9af-5561-8a77-e8a52a4d9910, width: 5, height: 50}
metadata:
  cross_filters_enabled: false
  label_colors: {users: '#1FA8C9', users__yhat: '#454E7C', users__yhat_lower: '#454E7C', users__yhat_upper: '#454E7C'}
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
      excluded: [2, 3, 5, 6, 7, 8, 9, 10]
  - id: NATIVE_FILTER-post
    name: Live post
    type: NATIVE_FILTER
    filterType: filter_select
    description: Leave empty for the post with the most actions in the last day.
    targets:
    - datasetUuid: 3feedcdd-17b8-5240-8730-ed7ec16c1f93
      column: {name: post}
    controlValues: {multiSelect: false, searchAllOptions: true, sortAscending: false}
    sortMetric: start
    defaultDataMask:
      extraFormData: {}
      filterState: {}
      ownState: {}
    cascadeParentIds: []
    scope:
      rootPath: [ROOT_ID]
      excluded: [1, 2, 3, 4, 5, 6, 9, 10]
uuid: bc1f31fb-8bed-5fc3-883d-6252e4a7b56e
version: 1.0.0
